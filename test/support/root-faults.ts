// Ways to break a root, shared by the quick suite and the one on the real DSH.
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { put } from '../../fixtures/root-builder.js'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { copy, edit, editJson, flipped, folder, readJson, remove } from './files.js'
import { bodyOf, linesOf, logOf, reheader, textOf } from './roots.js'

export interface Subject {
  root: string
  /** A titled session that its workspace lists. */
  id: string
}

export interface RootFault {
  name: string
  /** What doctor finds. */
  code: string
  /** What DSH 0.1 shows. */
  symptom: 'no start' | 'hidden' | 'does not open' | 'ungrouped' | 'untitled' | 'none'
  /** What differs on a home of DSH 0.2. */
  in02?: Partial<Pick<RootFault, 'code' | 'symptom'>>
  /** The session's bytes are gone, so the repair only sets the file aside. */
  losesSession?: boolean
  apply(subject: Subject & { log: string; registry: string; cache: string }): unknown
}

const workspacesIn = (registry) => Object.values<{ sessionIds: string[] }>(registry.tables.workspaces)
const bom = (bytes: Buffer) => `\ufeff${bytes}`
const half = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1)
const elsewhere = (root: string) => folder(join(dirname(root), 'elsewhere'))

const fault = (
  name: string,
  code: string,
  symptom: RootFault['symptom'],
  apply: RootFault['apply'],
  losesSession = false,
): RootFault => ({ name, code, symptom, apply, losesSession })

const in02 = (symptom: RootFault['symptom'], base: RootFault, code = base.code): RootFault => ({
  ...base,
  in02: { symptom, code },
})

/** In the aggregate or in the session's own file, whichever `cache` is. */
const editRecord = (cache: string, id: string, change: (record: ReturnType<typeof readJson>) => unknown) =>
  editJson(cache, (file) => change(file.record ?? file.tables.sessions[id]))

export const ROOT_FAULTS = [
  fault('a re-slugged folder', 'misplaced-log', 'no start', ({ root, id, log }) =>
    fs.renameSync(dirname(log), join(folder(join(root, 'sessions/--new-place--')), id)),
  ),
  fault('a rewritten header in the old folder', 'misplaced-log', 'no start', ({ root, log }) =>
    reheader(root, log, { cwd: elsewhere(root) }, log),
  ),
  fault('a conflicted copy', 'misplaced-log', 'no start', ({ log }) =>
    copy(dirname(log), `${dirname(log)} (conflicted copy)`),
  ),
  fault('a copy in sessions/Backup', 'misplaced-log', 'no start', ({ root, id, log }) =>
    copy(dirname(log), join(root, 'sessions/Backup', id)),
  ),
  fault('one id under two slugs', 'duplicate-session', 'no start', ({ root, log }) =>
    reheader(root, log, { cwd: elsewhere(root) }),
  ),
  in02(
    'no start',
    fault('a name of another version', 'version-mismatch', 'hidden', ({ log }) =>
      fs.renameSync(log, join(dirname(log), 'session.v3.jsonl.zstd')),
    ),
  ),
  fault('a header with no delegationDepth', 'bad-header', 'hidden', ({ root, log }) =>
    reheader(root, log, { delegationDepth: undefined }),
  ),
  fault('an emptied log beside a whole copy', 'empty-log', 'hidden', ({ log }) => {
    fs.copyFileSync(log, `${log}.bak.20260920`)
    put(log, '')
  }),
  in02(
    'hidden',
    fault('a log recompressed as one frame', 'header-not-alone', 'no start', async ({ log }) =>
      put(log, await encodeFrames([String(await textOf(log))])),
    ),
  ),
  fault('a log directly in a project folder', 'loose-log', 'no start', ({ id, log }) =>
    fs.renameSync(log, join(dirname(dirname(log)), `${id}.jsonl.zstd`)),
  ),
  fault('a plain copy beside the log', 'mixed-encoding', 'no start', async ({ log }) =>
    put(log.replace('.zstd', ''), await textOf(log)),
  ),
  fault('a plain log in place of the compressed one', 'mixed-encoding', 'no start', async ({ log }) => [
    put(log.replace('.zstd', ''), await textOf(log)),
    remove(log),
  ]),
  in02(
    'hidden',
    fault('a log decompressed under its old name', 'bad-first-frame', 'no start', async ({ log }) =>
      put(log, await textOf(log)),
    ),
  ),
  fault('a log buried in a copy of sessions/', 'buried-log', 'hidden', ({ root, id, log }) =>
    fs.renameSync(dirname(log), join(folder(join(root, 'sessions/sessions', basename(dirname(dirname(log))))), id)),
  ),
  fault('zero padding', 'zero-padding', 'does not open', ({ log }) => fs.appendFileSync(log, Buffer.alloc(4096))),
  in02(
    'hidden',
    fault('a lost first frame', 'header-not-alone', 'no start', ({ log }) => edit(log, bodyOf), true),
  ),
  in02(
    'hidden',
    fault(
      'a zero-filled first frame',
      'bad-first-frame',
      'no start',
      ({ log }) => edit(log, (bytes) => bytes.fill(0, 0, frameEnds(bytes)[0])),
      true,
    ),
  ),
  in02(
    'hidden',
    fault(
      'a first frame that fails its checksum',
      'bad-first-frame',
      'no start',
      ({ log }) => edit(log, (bytes) => flipped(bytes, frameEnds(bytes)[0] - 1)),
      true,
    ),
  ),
  fault('an empty log', 'empty-log', 'hidden', ({ log }) => put(log, ''), true),
  fault('a torn header', 'torn-header', 'hidden', ({ log }) => edit(log, (bytes) => bytes.subarray(0, 40)), true),
  fault('a listed id with no log', 'listed-without-log', 'hidden', ({ log }) => remove(log), true),
  fault('an order that names a missing record', 'inconsistent-registry', 'no start', ({ registry }) =>
    editJson(registry, ({ global }) => global.workspaceIds.push('ghost')),
  ),
  fault('a record that the order lacks', 'inconsistent-registry', 'no start', ({ registry }) =>
    editJson(registry, ({ global }) => global.workspaceIds.pop()),
  ),
  fault('a path in two records', 'inconsistent-registry', 'no start', ({ registry }) =>
    editJson(registry, (file) => [
      (file.tables.workspaces.twin = { ...workspacesIn(file)[0], sessionIds: [] }),
      file.global.workspaceIds.push('twin'),
    ]),
  ),
  fault('a session in two workspaces', 'inconsistent-registry', 'no start', ({ id, registry }) =>
    editJson(registry, (file) =>
      workspacesIn(file)
        .find(({ sessionIds }) => !sessionIds.includes(id))!
        .sessionIds.push(id),
    ),
  ),
  fault('a registry with a byte-order mark', 'byte-order-mark', 'no start', ({ registry }) => edit(registry, bom)),
  fault('a registry cut short', 'bad-storage', 'no start', ({ registry }) => edit(registry, half)),
  fault('a registry with the markers of a git conflict', 'bad-storage', 'no start', ({ registry }) =>
    edit(registry, (bytes) => String(bytes).replace(/ *"updatedAt".*\n/, '<<<<<<< HEAD\n$&=======\n$&>>>>>>> main\n')),
  ),
  fault('a registry of zeros', 'bad-storage', 'no start', ({ registry }) => edit(registry, (bytes) => bytes.fill(0))),
  fault('a registry off its schema', 'bad-storage', 'no start', ({ registry }) =>
    editJson(registry, (file) => (workspacesIn(file)[0].title = 7)),
  ),
  in02(
    'untitled',
    fault('a cache with a byte-order mark', 'byte-order-mark', 'no start', ({ cache }) => edit(cache, bom)),
    'bad-cache-record',
  ),
  in02(
    'untitled',
    fault('a cache cut short', 'bad-storage', 'no start', ({ cache }) => edit(cache, half)),
    'bad-cache-record',
  ),
  in02(
    'untitled',
    fault('a cache row with seq -2', 'bad-cache-record', 'no start', ({ id, cache }) =>
      editRecord(cache, id, ({ rows }) => (rows.title.seq = -2)),
    ),
  ),
  in02(
    'none',
    fault('another storage file cut short', 'bad-storage', 'no start', ({ root }) =>
      put(join(root, 'storages/message_feedback.json'), '{"unit":'),
    ),
  ),
  fault('a log that no workspace lists', 'unlisted-session', 'ungrouped', ({ id, registry }) =>
    editJson(registry, (file) =>
      workspacesIn(file).forEach(
        (workspace) => (workspace.sessionIds = workspace.sessionIds.filter((each) => each !== id)),
      ),
    ),
  ),
  fault('no cache record', 'missing-title', 'untitled', ({ id, cache }) =>
    cache.includes(id) ? remove(cache) : editJson(cache, ({ tables }) => delete tables.sessions[id]),
  ),
  fault('a record with the old cwd', 'stale-identity', 'untitled', ({ id, cache }) =>
    editRecord(cache, id, ({ identity }) => (identity.cwd = '/old')),
  ),
  fault('sessions/ without storages/', 'no-storages', 'untitled', ({ root }) => remove(join(root, 'storages'))),
]

/** What doctor finds and DSH shows on a home of this version, and the severity that goes with that. */
export function expectedOf(fault: RootFault, version: string) {
  const { code, symptom } = version === '0.2' ? { ...fault, ...fault.in02 } : fault
  // A session whose log is gone may have been deleted on purpose.
  const isLost = ['hidden', 'does not open'].includes(symptom) && code !== 'listed-without-log'
  const otherwise = isLost ? 'loses-session' : 'cosmetic'
  return { code, symptom, severity: symptom === 'no start' ? 'stops-dsh' : otherwise }
}

export function breakRoot({ apply }: RootFault, { root, id }: Subject) {
  const aggregate = join(root, 'storages/session_projcache.json')
  const ownFile = join(root, 'storages/session_projcache/sessions', `${id}.json`)
  return apply({
    root,
    id,
    log: logOf(root, id),
    registry: join(root, 'storages/workspace.json'),
    cache: fs.existsSync(aggregate) ? aggregate : ownFile,
  })
}

export function faultsNamed(...names: string[]) {
  return names.map((name) => ROOT_FAULTS.find((each) => each.name === name)!)
}

export async function eventsOf(root: string, id: string) {
  return (await linesOf(logOf(root, id))).slice(1)
}
