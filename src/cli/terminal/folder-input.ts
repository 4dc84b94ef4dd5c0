// A line in which Tab completes the name of a folder, as it does in a shell.
import { join, sep } from 'node:path'
import { createInterface } from 'node:readline'
import { attempt } from '../../system/errors.js'
import { harmless } from '../../system/harmless.js'
import { interrupted } from '../../system/job.js'
import { foldCase, realFolder, resolveTyped } from '../../system/paths.js'
import { listFolder } from '../../system/read.js'

/** The folders that the last name of a typed path may stand for, and that name. */
export function completeFolder(line: string): [string[], string] {
  const nameStart = Math.max(line.lastIndexOf('/'), line.lastIndexOf(sep)) + 1
  const start = line.slice(nameStart)
  const parent = resolveTyped(line.slice(0, nameStart) || '.')
  const names = (attempt(() => listFolder(parent)) ?? [])
    .map(({ name }) => name)
    .filter((name) => foldCase(name).startsWith(foldCase(start)) && (start !== '' || !name.startsWith('.')))
    .filter((name) => harmless(name) === name && realFolder(join(parent, name)) !== undefined)
  return [names.sort().map((name) => name + sep), start]
}

/** Empty if the user types nothing. */
export function typeFolder(message: string): Promise<string> {
  const lines = createInterface({ input: process.stdin, output: process.stderr, completer: completeFolder })
  return new Promise((resolve, reject) => {
    lines.once('close', () => reject(interrupted()))
    process.stderr.write(`${message}\n`)
    lines.question('> ', (typed) => {
      // Explorer's "Copy as path" and dragging a folder into a terminal both add quotes.
      resolve(typed.trim().replace(/^(["'])(.*)\1$/, '$2'))
      lines.close()
    })
  })
}
