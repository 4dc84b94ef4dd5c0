// Whatever takes a session's logs to another folder, the files beside them go too.
import fs from 'node:fs'
import { posix } from 'node:path'
import { inRoot, isPassingFile, logFormatAt, parseLogName } from '../dsh/layout.js'
import type { Root } from '../dsh/root.js'
import { isSameFolder } from '../dsh/rules.js'
import { filesAt, nameInSession, occupantOf, type RootFile } from '../dsh/side-files.js'
import { idOfFile } from '../session/group.js'
import { checksumOf } from '../system/checksum.js'
import { flatten, keyBy, unique } from '../system/collections.js'
import { listIfReadable } from '../system/read.js'
import { type Group, stampOf, type Step } from './plan.js'

/** The groups to add to these. They leave alone every file that the given ones deal with. */
export async function followLogs({ path: root, logs }: Root, groups: Group[]): Promise<Group[]> {
  const planned = keyBy(
    flatten(groups, ({ steps }) => steps),
    ({ path }) => path,
  )
  const staying = keyBy(
    logs.filter(({ path }) => !planned.has(path)),
    idOfFile,
  )
  const following: Group[] = []
  for (const { session = '', steps } of groups) {
    const written = steps.find(({ path, content }) => content && logFormatAt(path)) ?? staying.get(session)
    if (!written) continue
    const to = posix.dirname(written.path)
    for (const from of foldersLeftBy(steps).filter((folder) => !isSameFolder(root, folder, to))) {
      for (const file of filesLeftIn(root, from, planned)) {
        const moving = await moveSteps(root, file, to, file.path.slice(from.length + 1), planned)
        for (const step of moving) planned.set(step.path, step)
        following.push({ session, steps: moving })
      }
    }
  }
  return following
}

/** A log that lay directly in a project folder has no folder of its own. */
function foldersLeftBy(steps: Step[]): string[] {
  const removed = steps.filter(
    ({ path, content }) => !content && nameInSession(path) && parseLogName(posix.basename(path)),
  )
  return unique(removed.map(({ path }) => posix.dirname(path)))
}

/** None if a log stays there. */
function filesLeftIn(root: string, folder: string, planned: Map<string, Step>): RootFile[] {
  const names = listIfReadable(inRoot(root, folder))
    .map(({ name }) => name)
    .filter((name) => !isPassingFile(name) && !planned.has(`${folder}/${name}`))
  if (names.some(parseLogName)) return []
  return flatten(names, (name) => filesAt(root, `${folder}/${name}`)).filter(({ path }) => !planned.has(path))
}

/** Where another file has the name, this one gets its checksum in front. With no name free, it stays. */
async function moveSteps(
  root: string,
  file: RootFile,
  folder: string,
  name: string,
  planned: Map<string, Step>,
): Promise<Step[]> {
  const removal: Step = { path: file.path, before: stampOf(file.stats) }
  const checksum = await checksumOf(file.read())
  for (const candidate of [name, `${checksum.slice(0, 8)}-${name}`]) {
    const path = `${folder}/${candidate}`
    const step = planned.get(path)
    const occupant = occupantOf(root, folder, candidate)
    if (!step && occupant === 'none') {
      const { mode } = fs.statSync(inRoot(root, file.path))
      return [removal, { path, content: () => file.read(), size: file.size, mode }]
    }
    const there = typeof occupant === 'string' ? undefined : occupant
    const future = step ? step.content?.() : there?.read()
    if (future && (await checksumOf(future)) === checksum) return [removal]
  }
  return []
}
