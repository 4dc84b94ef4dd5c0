import fs from 'node:fs'
import { posix } from 'node:path'
import { inRoot, isPassingFile } from '../../dsh/layout.js'
import type { Root } from '../../dsh/root.js'
import { idOfFile } from '../../session/group.js'
import { flatten, keyBy } from '../../system/collections.js'
import { attempt } from '../../system/errors.js'
import { listIfReadable, readFile, slimStats } from '../../system/read.js'
import type { SourceFile } from '../../system/source-file.js'
import type { PlainFile } from '../source.js'

export function fileInRoot(root: string, path: string, stats: fs.Stats): SourceFile {
  const { size } = stats
  return { path, size, stats: slimStats(stats), read: (reading) => readFile(inRoot(root, path), 0, size, reading) }
}

/** What plugins and other tools keep in sessions' folders. Links are not followed. */
export function filesBesideLogs({ path: root, logs, others }: Root): PlainFile[] {
  if (others.length === 0) return []
  const logIn = keyBy(logs, ({ folder }) => folder)
  return flatten(others, (path) => {
    const log = logIn.get(posix.dirname(path))
    return log ? filesAt(root, path).map((file) => ({ file, path: file.path, session: idOfFile(log) })) : []
  })
}

function filesAt(root: string, path: string): SourceFile[] {
  const stats = attempt(() => fs.lstatSync(inRoot(root, path)))
  if (stats?.isFile()) return [fileInRoot(root, path, stats)]
  const entries = stats?.isDirectory() ? listIfReadable(inRoot(root, path)) : []
  return flatten(entries, ({ name }) => (isPassingFile(name) ? [] : filesAt(root, `${path}/${name}`)))
}
