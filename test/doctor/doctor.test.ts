import fs from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { doctor, exportSessions, listSessions, move, undo } from '../../src/index.js'
import {
  copy,
  edit,
  editJson,
  filesIn,
  flipped,
  folder,
  isWindows,
  readJson,
  remove,
  scratch,
  tree,
} from '../support/files.js'
import { breakRoot, eventsOf, expectedOf, faultsNamed, ROOT_FAULTS } from '../support/root-faults.js'
import {
  append,
  aTurn,
  expectHealthy,
  IMAGE,
  logOf,
  logsOf,
  opening,
  registryOf,
  reheader,
  twoMachines,
  work,
} from '../support/roots.js'

const found = async (root: string, options = {}) =>
  (await doctor({ root, ...options })).findings.map(({ code }) => code)
const quarantined = (root: string) => filesIn(`${root}/.dsh-pack/quarantine`).map((path) => fs.readFileSync(path))

it('finds nothing in a root that is unusual but legal, and writes nothing', async () => {
  const { at, A, builder, project, plain, archived } = await twoMachines({ cache: 'both' })
  await builder.session({ cwd: project, listed: false, mark: 'archived' })
  await builder.session({ title: 'No folder', version: 3 })
  builder.save()
  edit(plain.path, (bytes) => Buffer.concat([bytes, bytes.subarray(0, 30)]))
  for (const name of ['--empty--/no-log/session.lock', '--empty--/notes.txt', '--x--/later/session.v9.jsonl.zstd.tmp'])
    put(at('root-a', 'sessions', name), '')
  editJson(at('root-a', 'storages/workspace.json'), ({ global, tables }) => {
    tables.workspaces.empty = { path: at('gone'), title: '', sessionIds: [], createdAt: '', updatedAt: '' }
    global.workspaceIds.push('empty')
  })
  const before = tree(A, { history: true })
  const result = await doctor({ root: A, deep: true, fix: true })
  expect(result).toMatchObject({ findings: [], repaired: [], change: null, sessions: 6, archived: { sessions: 2 } })
  expect([result.archived.size > fs.statSync(archived.path).size, tree(A, { history: true })]).toEqual([true, before])
})

const FAULTS_BY_DSH = ['0.1', '0.2'].flatMap((dsh) => ROOT_FAULTS.map((fault) => ({ ...fault, dsh })))

it.each(FAULTS_BY_DSH)('finds and repairs $name for DSH $dsh, and undo brings it back', async (fault) => {
  const { A, plain } = await twoMachines({ cache: fault.dsh === '0.1' ? 'aggregate' : 'files' })
  const events = await eventsOf(A, plain.id)
  await breakRoot(fault, { root: A, id: plain.id })
  const [broken, bytes] = [tree(A), fs.existsSync(plain.path) && fs.readFileSync(plain.path)]

  const { findings, problems } = await doctor({ root: A, deep: true })
  const { code, severity } = expectedOf(fault, fault.dsh)
  expect(findings[0]).toMatchObject({ code, severity, repairable: true })
  expect(problems.length > 0).toBe(findings[0].severity !== 'cosmetic')
  await doctor({ root: A, deep: true, fix: true, dryRun: true })
  expect(tree(A)).toEqual(broken)

  expect((await doctor({ root: A, deep: true, fix: true })).findings).toEqual([])
  const session = (await listSessions({ root: A })).sessions.find(({ id }) => id === plain.id)
  if (fault.losesSession) expect([session, quarantined(A)]).toEqual([undefined, bytes ? [bytes] : []])
  else
    expect([session.title, session.workspace !== null, await eventsOf(A, plain.id)]).toEqual([
      'Fix the login',
      true,
      events,
    ])
  await undo({ root: A })
  expect(tree(A)).toEqual(broken)
})

it('repairs several faults in one run', async () => {
  const { A, plain, pictured, archived } = await twoMachines()
  const faults = faultsNamed(
    'a log recompressed as one frame',
    'a copy in sessions/Backup',
    'a re-slugged folder',
    'a registry cut short',
    'a cache with a byte-order mark',
  )
  for (const [at, fault] of faults.entries())
    await breakRoot(fault, { root: A, id: [plain, pictured, archived][at % 3].id })
  expect((await doctor({ root: A, fix: true })).repaired).toHaveLength(5)
  await expectHealthy(A)
})

it('keeps what is readable of a registry, wherever it is cut', async () => {
  const { at, A, project, chinese, archived } = await twoMachines()
  editJson(
    at('root-a', 'storages/workspace.json'),
    ({ tables }) => (Object.values(tables.workspaces)[0].title = 'My own title'),
  )
  const bytes = fs.readFileSync(at('root-a', 'storages/workspace.json'))
  for (let size = 0; size < bytes.length - 2; size += 7) {
    put(at('root-a', 'storages/workspace.json'), bytes.subarray(0, size))
    expect(await found(A, { fix: true })).toEqual([])
    const { global, tables } = registryOf(A)
    const records = Object.values(tables.workspaces)
    expect(records.map(({ path }) => path).sort()).toEqual([project, chinese].sort())
    if (size > bytes.indexOf('"sessionIds"') + 15)
      expect([global.archivedSessionIds, records[0].title]).toEqual([[archived.id], 'My own title'])
  }
})

describe('two copies', () => {
  it('are settled as restore would, and the loser is quarantined', async () => {
    const { A, plain } = await twoMachines()
    const spare = `${copy(dirname(plain.path), `${dirname(plain.path)}.bak`)}/session.jsonl.zstd`
    await append(spare, aTurn)
    await append(plain.path, opening)
    const [winner, loser] = [spare, plain.path].map((path) => fs.readFileSync(path))
    await doctor({ root: A, fix: true })
    expect([fs.readFileSync(plain.path), quarantined(A), fs.existsSync(dirname(spare))]).toEqual([
      winner,
      [loser],
      false,
    ])
    await expectHealthy(A)
  })

  it.each([0, 1])('with turns of their own are left to the user, who takes option %i', async (option) => {
    const { A, plain } = await twoMachines()
    const paths = [plain.path, `${copy(dirname(plain.path), `${dirname(plain.path)}.bak`)}/session.jsonl.zstd`]
    for (const path of paths) await append(path, aTurn)
    const copies = paths.map((path) => fs.readFileSync(path))

    const { findings, change } = await doctor({ root: A, fix: true })
    expect([change, findings]).toMatchObject([
      null,
      [{ severity: 'stops-dsh', repairable: false, choices: [expect.any(String), expect.any(String)] }],
    ])
    await doctor({ root: A, fix: true, keep: [/--keep ['"]?(.*zstd)/.exec(findings[0].choices[option])[1]] })
    expect([fs.readFileSync(plain.path), quarantined(A)]).toEqual([copies[option], [copies[1 - option]]])
    await expectHealthy(A)
  })
})

it.each([
  ['a damaged header', (bytes: Buffer) => flipped(bytes, 20), false],
  ['zero padding', (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(4096)]), true],
])('keeps the later turns of a copy with %s when the other is whole but older', async (_, damage, isSpareNewer) => {
  const { A, plain } = await twoMachines()
  const spare = `${copy(dirname(plain.path), `${dirname(plain.path)}.bak`)}/session.jsonl.zstd`
  const newer = isSpareNewer ? spare : plain.path
  await append(newer, aTurn)
  const whole = fs.readFileSync(newer)
  edit(newer, damage)
  const broken = tree(A)
  expect([await found(A, { fix: true }), fs.readFileSync(plain.path)]).toEqual([[], whole])
  await undo({ root: A })
  expect(tree(A)).toEqual(broken)
})

it.each([
  [true, ''],
  [false, '- id: session-persistence-jsonl\n  config:\n    compression: none\n'],
])("settles a mixed root by DSH's setting, not by a count (compressed: %s)", async (compressed, patch) => {
  const at = scratch()
  for (const [seed, isCompressed] of [true, false, false].entries())
    await new RootBuilder(at('root-a'), { seed, compressed: isCompressed }).session({ cwd: at() })
  put(at('root-a', 'profiles/web/cordis.patch.yml'), patch)
  expect(await found(at('root-a'), { fix: true })).toEqual([])
  expect(filesIn(at('root-a', 'sessions')).map((path) => path.endsWith('.zstd'))).toEqual(Array(3).fill(compressed))
})

it('unlists nothing while sessions/ is away, and names a storage file that cannot be read', async () => {
  const { at, A } = await twoMachines()
  for (const name of ['sessions', 'storages/session_projcache.json']) remove(at('root-a', name))
  fs.mkdirSync(at('root-a', 'storages/session_projcache.json'))
  const before = tree(A)
  expect([await found(A, { fix: true }), tree(A)]).toEqual([['unreadable-storage', 'no-sessions-folder'], before])
})

describe('two generations', () => {
  it('are fine while the one that DSH reads has every turn', async () => {
    const { A, plain } = await twoMachines()
    await append(await reheader(A, plain.path, { version: 4 }), aTurn)
    await append(plain.path, opening)
    await expectHealthy(A)
  })

  it('lose the higher one if it only hides newer turns, and are a choice if both have their own', async () => {
    const { A, plain } = await twoMachines()
    const migrated = await reheader(A, plain.path, { version: 4 })
    await append(plain.path, aTurn)
    await append(migrated, opening)
    expect((await doctor({ root: A, fix: true })).repaired).toMatchObject([{ code: 'hidden-generation' }])
    expect(logsOf(A, plain.id)).toEqual([plain.path])

    const higher = await reheader(A, plain.path, { version: 4 })
    for (const path of [higher, plain.path]) await append(path, aTurn)
    expect((await doctor({ root: A, fix: true })).findings).toMatchObject([
      { code: 'hidden-generation', choices: { length: 2 } },
    ])
    await doctor({ root: A, fix: true, keep: [higher] })
    expect([logsOf(A, plain.id), quarantined(A).length]).toEqual([[higher], 2])
  })
})

it.each([
  ['damaged-log', ({ plain }) => edit(plain.path, (bytes) => flipped(bytes, 900))],
  [
    'seq-break',
    ({ plain }) => edit(plain.path, (bytes) => Buffer.concat([bytes, bytes.subarray(frameEnds(bytes).at(-2))])),
  ],
  ['log-cut-short', ({ plain }) => edit(plain.path, (bytes) => bytes.subarray(0, frameEnds(bytes)[3]))],
  ['missing-attachment', ({ at }) => remove(at('root-a', 'attachments'))],
  ['altered-attachment', ({ at }) => edit(filesIn(at('root-a', 'attachments'))[0], () => 'other bytes')],
])('finds %s only by decoding, cuts nothing, and names the restore command', async (code, apply) => {
  const machines = await twoMachines()
  const { A } = machines
  apply(machines)
  const before = tree(A)
  expect(await found(A)).toEqual([])
  expect((await doctor({ root: A, deep: true, fix: true })).findings).toMatchObject([
    { code, severity: 'loses-session', fix: expect.stringContaining('dsh-pack restore') },
  ])
  expect(tree(A)).toEqual(before)
})

it("mends a file attachment from its twin, and a session's own cache file", async () => {
  const at = scratch()
  const builder = new RootBuilder(at('root-a'), { cache: 'files' })
  const { id } = await builder.session({
    cwd: at(),
    title: 'Notes',
    version: 4,
    file: { name: 'notes.txt', bytes: IMAGE },
  })
  const root = builder.save()
  const [before, record] = [
    tree(at('root-a', 'attachments')),
    at('root-a', `storages/session_projcache/sessions/${id}.json`),
  ]
  remove(at('root-a', 'attachments/v1/files'))
  edit(record, (bytes) => bytes.subarray(0, 99))
  expect(await found(root, { deep: true, fix: true })).toEqual([])
  expect([tree(at('root-a', 'attachments')), readJson(record).record]).toMatchObject([
    before,
    { identity: { formatVersion: 4 }, rows: { title: { val: 'Notes' } } },
  ])
})

it('names a missing folder and a foreign one, which move then re-homes', async () => {
  const { at, A, builder, project } = await twoMachines()
  const foreign = isWindows ? '/srv/demo' : 'D:\\demo'
  await builder.session({ cwd: foreign, title: 'Copied' })
  fs.renameSync(project, at('renamed'))
  expect((await doctor({ root: builder.save() })).findings.map(({ code, path }) => [code, path]).sort()).toEqual([
    ['foreign-folder', foreign],
    ['missing-folder', project],
  ])
  for (const from of [foreign, project]) await move({ root: A, from, to: at('renamed') })
  await expectHealthy(A)
})

it("leaves a later DSH's registry alone", async () => {
  const { at, A, plain } = await twoMachines()
  editJson(at('root-a', 'storages/workspace.json'), ({ unit }) => (unit.version = 3))
  await work(A, plain.id)
  expect(await doctor({ root: A, fix: true })).toMatchObject({
    change: null,
    notes: [expect.stringContaining('newer DSH')],
  })
})

it.each([
  ['a byte-order mark', (text: string) => `\ufeff${text}`, ['byte-order-mark', 'byte-order-mark']],
  ['CRLF', (text: string) => text.replaceAll('\n', '\r\n'), []],
  ['tabs', (text: string) => JSON.stringify(JSON.parse(text), null, '\t'), []],
  [
    'no optional keys',
    (text: string) =>
      JSON.stringify(JSON.parse(text), (key, value) => (value === null && key === 'global' ? undefined : value)),
    [],
  ],
])('reads storages that were saved with %s as they were', async (_, resave, stoppers) => {
  const { at, A, plain } = await twoMachines({ cache: 'both' })
  folder(at('root-a', 'profiles/node_modules'))
  const before = await listSessions({ root: A })
  for (const path of filesIn(at('root-a', 'storages'))) edit(path, (bytes) => resave(bytes.toString()))
  expect(await listSessions({ root: A })).toEqual(before)
  expect(await exportSessions({ root: A, selection: { all: true }, output: at('x') })).toMatchObject({
    sessions: before.sessions,
    problems: [],
  })
  expect((await doctor({ root: A })).problems.map(({ code }) => code)).toEqual(stoppers)
  expect([await found(A, { fix: true }), await listSessions({ root: A }), logOf(A, plain.id)]).toEqual([
    [],
    before,
    plain.path,
  ])
})
