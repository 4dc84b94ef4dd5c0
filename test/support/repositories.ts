import fs from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { Repository } from '../../src/backup/repository.js'
import { backup, type BackupOptions, listSnapshots, restore, verify } from '../../src/index.js'
import { Job } from '../../src/system/job.js'
import { filesIn, remove, tree } from './files.js'
import { twoMachines } from './roots.js'

/** Root A, and a repository with one snapshot of it. */
export async function backedUp() {
  const machines = await twoMachines()
  const repository = machines.at('备份')
  const night = (options: Partial<BackupOptions> = {}) => backup({ root: machines.A, repository, ...options })
  return { ...machines, repository, night, first: await night() }
}

export function payloadOf(root: string) {
  return { sessions: tree(join(root, 'sessions')), attachments: tree(join(root, 'attachments')) }
}

/** The logs and attachments that a snapshot restores into an empty root. */
export async function restoredPayload(source: string, snapshot: string | undefined, root: string) {
  remove(root)
  await restore({ source, snapshot, root, keepPaths: true })
  return payloadOf(root)
}

export async function snapshotIds(repository: string) {
  return (await listSnapshots({ repository })).snapshots.map(({ id }) => id)
}

export function packsIn(repository: string) {
  return filesIn(repository).filter((path) => path.endsWith('.pack'))
}

export function sizeOf(folder: string) {
  return filesIn(folder).reduce((total, path) => total + fs.statSync(path).size, 0)
}

/** The pack, and the offset in it, of the start of a session's body in the newest snapshot. */
export async function locate(repository: string, id: string) {
  const [origin] = await (await Repository.open(repository, new Job())).origins()
  const { contents } = await origin.requireSnapshot(origin.snapshots.at(-1)!, '')
  const [pack, offset] = contents.find(({ file }) => file.includes(id))!.ranges[1]
  return { path: join(repository, origin.name, 'packs', `${pack}.pack`), offset }
}

export async function expectWhole(repository: string) {
  expect((await verify({ paths: [repository], deep: true })).problems).toEqual([])
}
