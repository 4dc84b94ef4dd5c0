import fs from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, vi } from 'vitest'
import { Packs } from '../../src/sources/repository/format/packs.js'
import { Repository } from '../../src/sources/repository/format/repository.js'
import { SnapshotReader } from '../../src/sources/repository/format/snapshot-reader.js'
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
  const { records } = await new SnapshotReader(origin).require(origin.snapshots.at(-1)!, '')
  const packs = new Packs(origin)
  await packs.loadTables()
  const [{ name, start }] = packs.placesOf(
    [...records.contents.values()].find(({ file }) => file.includes(id))!.ranges[1],
  )
  return { path: join(repository, origin.name, name), offset: start }
}

/** Oldest first. */
export function snapshotFilesIn(repository: string) {
  return filesIn(repository)
    .filter((path) => path.endsWith('.snapshot'))
    .sort()
}

/** Returns what moves the clock on, or back, by some days. */
export function controlClock() {
  vi.useFakeTimers({ toFake: ['Date'], shouldAdvanceTime: true })
  onTestFinished(() => void vi.useRealTimers())
  return (days: number) => vi.setSystemTime(Date.now() + days * 86_400_000)
}

/** Runs a job during which some files cannot be opened, as after a run under another user. */
export async function withoutPermission<Result>(paths: string[], job: () => Promise<Result>) {
  const spies = (['openSync', 'readdirSync'] as const).map((name) => {
    const real = fs[name]
    return vi.spyOn(fs, name).mockImplementation((path, ...rest) => {
      if (!paths.includes(String(path))) return real(path, ...rest)
      throw Object.assign(new Error('EACCES'), { code: 'EACCES', errno: -13, syscall: 'open', path })
    })
  })
  return job().finally(() => spies.forEach((spy) => spy.mockRestore()))
}

/** Takes files away, as a sync folder that is behind does. Returns what delivers them. */
export function withhold(paths: string[]) {
  const files = paths.map((path) => ({ path, bytes: fs.readFileSync(path) }))
  for (const path of paths) remove(path)
  return () => files.forEach(({ path, bytes }) => fs.writeFileSync(path, bytes))
}

export async function expectWhole(repository: string) {
  expect((await verify({ paths: [repository], deep: true })).problems).toEqual([])
}
