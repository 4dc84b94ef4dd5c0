// A snapshot goes only when what it holds is shown to be in one that stays.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { exportSessions, inspect, prune, restore } from '../../src/index.js'
import { holdsWorkOf } from '../../src/jobs/backup/proof/work.js'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { copyIn } from '../../src/sources/repository/earlier-copies.js'
import { Packs } from '../../src/sources/repository/format/packs.js'
import { Repository } from '../../src/sources/repository/format/repository.js'
import { SnapshotReader } from '../../src/sources/repository/format/snapshot-reader.js'
import { Job } from '../../src/system/job.js'
import { copy, edit, editJson, filesIn, flipped, remove } from '../support/files.js'
import {
  backedUp,
  controlClock,
  packsIn,
  snapshotFilesIn,
  snapshotIds,
  withoutPermission,
} from '../support/repositories.js'
import { append, bodyOf, carry, codesOf, logOf, work } from '../support/roots.js'

const flipFrame = (path: string, index: number) => edit(path, (bytes) => flipped(bytes, frameEnds(bytes)[index] - 6))

describe('turns', () => {
  it('behind damage are kept when a longer copy that went another way replaces the log', async () => {
    const { at, A, repository, night, plain } = await backedUp()
    const other = copy(A, at('other'))
    await work(A, plain.id)
    flipFrame(plain.path, 1)
    const damaged = await night()
    for (let turn = 0; turn < 2; turn++) await work(other, plain.id)
    fs.copyFileSync(logOf(other, plain.id), plain.path)

    expect((await night({ keepLast: 1 })).problems).toMatchObject([
      { code: 'source-shortened', message: expect.stringContaining(`--snapshot ${damaged.snapshot}`) },
    ])
    await night({ keepLast: 1 })
    expect(await snapshotIds(repository)).toEqual([damaged.snapshot, expect.anything()])
  })

  it('are kept when a damaged log is damaged further, at the same size', async () => {
    const { A, repository, night, plain } = await backedUp()
    await work(A, plain.id)
    const last = frameEnds(fs.readFileSync(plain.path)).length - 1
    flipFrame(plain.path, 1)
    const { snapshot } = await night()
    flipFrame(plain.path, last)
    await night({ keepLast: 1 })
    expect(await snapshotIds(repository)).toContain(snapshot)
  })

  it('of a whole frame are kept when the log is torn inside that frame', async () => {
    const { repository, night, first, plain } = await backedUp()
    edit(plain.path, (bytes) => bytes.subarray(0, -2))
    expect(codesOf(await night({ keepLast: 1 }))).toEqual(['source-shortened'])
    expect(await snapshotIds(repository)).toContain(first.snapshot)
  })

  it('are kept when a wrong frame length hides them, so that the log only looks torn', async () => {
    const { A, repository, night, plain } = await backedUp()
    await work(A, plain.id)
    edit(plain.path, (bytes) => flipped(bytes, frameEnds(bytes).at(-3) + 8, 2))
    const hiding = await night()
    expect(codesOf(hiding)).toEqual(['damaged-log', 'source-damaged'])
    edit(plain.path, (bytes) => bytes.subarray(0, frameEnds(bytes).at(-1)))
    expect(codesOf(await night({ keepLast: 1 }))).toEqual(['source-shortened'])
    expect(await snapshotIds(repository)).toContain(hiding.snapshot)
  })

  it('that a wrong frame length hides are held by the same bytes, where 0.1.0 recorded a torn tail', async () => {
    const { repository, night, first, plain } = await backedUp()
    edit(plain.path, (bytes) => flipped(bytes, frameEnds(bytes).at(-3) + 8, 2))
    await night()
    const [origin] = await (await Repository.open(repository, new Job())).origins(first.origin)
    const { value: snapshot } = await new SnapshotReader(origin).open(origin.snapshots.at(-1))
    const [now] = copyIn(snapshot, snapshot.records.sessions.get(plain.id)).logs
    expect(now.facts.fault).toBeDefined()
    const then = { ...now, facts: { ...now.facts, fault: undefined, version: undefined } }
    expect(await holdsWorkOf(now, then, new Packs(origin))).toBe(true)
  })

  it('that only an earlier snapshot has are named by a restore, until they are back', async () => {
    const { at, A, repository, night, plain } = await backedUp()
    edit(plain.path, (bytes) => bytes.subarray(0, frameEnds(bytes).at(-3)))
    await night()
    const notes = async () => String((await restore({ source: repository, root: at('new'), dryRun: true })).notes)
    expect(await notes()).toContain(`give its id: ${plain.id}`)
    await restore({ source: repository, root: A, selection: { ids: [plain.id] } })
    await night()
    expect(await notes()).not.toContain('give its id')
  })

  it('that a wrong frame length hides come back with a restore', async () => {
    const { A, repository, night, plain } = await backedUp()
    await work(A, plain.id)
    await night()
    const whole = fs.readFileSync(plain.path)
    edit(plain.path, (bytes) => flipped(bytes, frameEnds(bytes).at(-3) + 8, 2))
    await night()
    const { sessions } = await restore({ source: repository, root: A, selection: { ids: [plain.id] } })
    expect(sessions.find(({ id }) => id === plain.id).action).toBe('heal')
    expect(fs.readFileSync(plain.path)).toEqual(whole)
  })

  it('that only a spare copy beside the log has are kept, and the files beside a log come back with it', async () => {
    const { A, B, repository, night, plain, pictured } = await backedUp()
    const bytes = fs.readFileSync(plain.path)
    await work(A, plain.id)
    fs.renameSync(plain.path, `${plain.path}.bak`)
    put(plain.path, bytes)
    put(join(dirname(pictured.path), 'notes.txt'), 'A note')
    const { snapshot } = await night()
    remove(`${plain.path}.bak`)
    await night()
    remove(dirname(pictured.path))
    await night({ keepLast: 1 })
    expect(await snapshotIds(repository)).toEqual([snapshot, expect.anything(), expect.anything()])
    const { sessions } = await exportSessions({ from: repository, selection: { ids: [pictured.id] }, output: `${B}.x` })
    expect([sessions.length, fs.readFileSync(`${B}.x`).includes('A note')]).toEqual([1, true])
  })

  it('are kept when the only newer copy has the same events behind a header that has rotted', async () => {
    const { A, repository, night, plain } = await backedUp()
    await work(A, plain.id)
    const { snapshot } = await night()
    const bytes = fs.readFileSync(plain.path)
    remove(plain.path)
    await night()
    put(plain.path, bytes)
    const firstPacks = packsIn(repository)
    await night()
    remove(plain.path)
    await night()
    const pack = packsIn(repository).find((path) => !firstPacks.includes(path))
    edit(pack, (stored) => flipped(stored, 20))
    await prune({ root: A, repository, keepLast: 1 })
    expect(await snapshotIds(repository)).toContain(snapshot)
  })

  it('that a restore replaced on purpose raise no alarm, and are kept', async () => {
    const { A, B, toA, toB, repository, night, plain } = await backedUp()
    await carry(A, B, toB)
    await work(A, plain.id)
    await work(B, plain.id)
    const { snapshot } = await night()
    await carry(B, A, { ...toA, onConflict: 'replace' })
    expect(await night({ keepLast: 1 })).toMatchObject({
      problems: [],
      notes: [expect.stringContaining(`Snapshot ${snapshot} keeps the earlier copy`)],
    })
    expect(await snapshotIds(repository)).toContain(snapshot)
  })

  it('of a log that cannot be read are not taken for deleted', async () => {
    const { repository, night, first, plain } = await backedUp()
    fs.utimesSync(plain.path, 1, 1)
    for (let count = 0; count < 3; count++)
      await withoutPermission([plain.path], () => night({ keepLast: 1, dropDeleted: true }))
    expect(await snapshotIds(repository)).toContain(first.snapshot)
  })

  it('come back by id from the last whole copy, when a log was damaged and then deleted', async () => {
    const { A, B, repository, night, plain } = await backedUp()
    const whole = fs.readFileSync(plain.path)
    await work(A, plain.id)
    flipFrame(plain.path, 1)
    const { snapshot } = await night({ keepLast: 1 })
    remove(dirname(plain.path))
    await night({ keepLast: 1 })

    const { problems, notes } = await restore({ source: repository, root: B, selection: { ids: [plain.id] } })
    expect([problems, fs.readFileSync(logOf(B, plain.id))]).toEqual([[], whole])
    expect(notes).toContainEqual(expect.stringContaining(`Snapshot ${snapshot} holds a longer but damaged copy`))
  })

  it('from before a rotten night are restored from the newest snapshot', async () => {
    const { A, B, repository, night, plain } = await backedUp()
    const [earlier, firstPacks] = [fs.readFileSync(plain.path), packsIn(repository)]
    await work(A, plain.id)
    await night({ keepLast: 1 })
    edit(
      packsIn(repository).find((path) => !firstPacks.includes(path)),
      (bytes) => flipped(bytes, 50),
    )
    expect(codesOf(await restore({ source: repository, root: B }))).toEqual(['damaged-pack'])
    expect(fs.readFileSync(logOf(B, plain.id))).toEqual(earlier)
  })
})

describe('titles and marks', () => {
  const registryIn = (root: string) => join(root, 'storages/workspace.json')
  const retitle = (root: string, title: string) =>
    editJson(registryIn(root), ({ tables }) => (Object.values<{ title: string }>(tables.workspaces)[0].title = title))
  const rebuild = (path: string) =>
    editJson(path, ({ global, tables }) => {
      const records = Object.values<{ title: string }>(tables.workspaces).map((record) => ({ ...record, title: '' }))
      tables.workspaces = Object.fromEntries(records.map((record, at) => [`new-${at}`, record]))
      Object.assign(global, {
        workspaceIds: Object.keys(tables.workspaces),
        archivedSessionIds: [],
        pinnedSessionIds: [],
      })
    })

  it.each([
    ['deleted', remove],
    ['damaged', (path: string) => edit(path, (bytes) => bytes.subarray(0, 50))],
    ['made anew by DSH', rebuild],
  ])('are kept when workspace.json is %s', async (_, lose) => {
    const { A, repository, night } = await backedUp()
    retitle(A, 'My own title')
    const { snapshot } = await night()
    lose(registryIn(A))
    expect(codesOf(await night({ keepLast: 1 }))).toContain('source-gone')
    const { pruning } = await night({ keepLast: 1 })
    expect(pruning.snapshots[0]).toMatchObject({ id: snapshot, reasons: ['last copy of workspace titles or marks'] })
    expect((await inspect({ source: repository, snapshot })).workspaces[0].title).toBe('My own title')

    remove(registryIn(A))
    await night({ keepLast: 1, dropDeleted: true })
    expect(await snapshotIds(repository)).toHaveLength(1)
  })

  it('are reported as lost though a session goes on the same night', async () => {
    const { A, night, pictured } = await backedUp()
    retitle(A, 'My own title')
    await night()
    remove(registryIn(A))
    remove(pictured.path)
    expect((await night()).problems).toContainEqual(expect.objectContaining({ path: 'storages/workspace.json' }))
  })

  it('are not taken for deleted while workspace.json cannot be read', async () => {
    const { A, repository, night, first } = await backedUp()
    for (let count = 0; count < 3; count++)
      await withoutPermission([registryIn(A)], () => night({ keepLast: 1, dropDeleted: true }))
    expect(await snapshotIds(repository)).toContain(first.snapshot)
  })

  it('are kept when the same workspaces come back without them', async () => {
    const { A, repository, night, first } = await backedUp()
    const bytes = fs.readFileSync(registryIn(A))
    remove(registryIn(A))
    await night({ keepLast: 1 })
    put(registryIn(A), bytes)
    editJson(registryIn(A), ({ global }) => (global.archivedSessionIds = []))
    await night({ keepLast: 1 })
    await night({ keepLast: 1 })
    expect(await snapshotIds(repository)).toContain(first.snapshot)
  })

  it('that the user changed hold no snapshot', async () => {
    const { A, repository, night } = await backedUp()
    retitle(A, 'My own title')
    await night()
    retitle(A, 'A better title')
    editJson(registryIn(A), ({ global }) => Object.assign(global, { archivedSessionIds: [], pinnedSessionIds: [] }))
    expect((await night({ keepLast: 1 })).problems).toEqual([])
    expect(await snapshotIds(repository)).toHaveLength(1)
  })
})

describe('an odd log costs no other session', () => {
  it.each(['0.5', '1e300', '1e999'])('with a seq of %s, in a later format', async (seq) => {
    const { B, repository, night, builder, project, pictured } = await backedUp()
    const { path } = await builder.session({ cwd: project, version: 5 })
    await append(path, () => [`{"type":"session/title","seq":${seq},"data":{"title":"x"}}\n`])
    await night({ keepLast: 1 })
    await restore({ source: repository, root: B, selection: { ids: [pictured.id] } })
    expect(fs.readFileSync(logOf(B, pictured.id))).toEqual(fs.readFileSync(pictured.path))
  })

  it('with a header that is nested too deeply to be written, and its own bytes are kept', async () => {
    const { B, repository, night, builder, project, pictured } = await backedUp()
    const { path, transcript } = await builder.session({ cwd: project, version: 5 })
    const header = JSON.stringify(transcript.header).replace(/}$/, `,"deep":${'['.repeat(2e4)}${']'.repeat(2e4)}}\n`)
    put(path, Buffer.concat([await encodeFrames([header]), bodyOf(fs.readFileSync(path))]))
    for (let count = 0; count < 2; count++) expect(codesOf(await night({ keepLast: 1 }))).toEqual(['odd-log'])
    expect(await snapshotIds(repository)).toHaveLength(1)
    await restore({ source: repository, root: B })
    expect(fs.readFileSync(logOf(B, pictured.id))).toEqual(fs.readFileSync(pictured.path))
    const setAside = filesIn(join(B, '.dsh-pack', 'quarantine'))
    expect(setAside.map((file) => fs.readFileSync(file))).toEqual([fs.readFileSync(path)])
  })
})

it('names a night that ran under another user by its true cause, and deletes nothing', async () => {
  const { A, repository, night, builder, project } = await backedUp()
  const before = filesIn(repository)
  const { path } = await builder.session({ cwd: project })
  await night()
  const theirs = filesIn(repository).filter((file) => !before.includes(file))
  remove(path)

  const { problems } = await withoutPermission(theirs, () => night({ keepLast: 1 }))
  expect(problems).toMatchObject([
    { code: 'unreadable-snapshot', message: expect.stringContaining('permission is denied') },
  ])
  await withoutPermission(theirs, () => prune({ root: A, repository, keepLast: 1, dropDeleted: true }))
  expect(filesIn(repository)).toEqual(expect.arrayContaining([...before, ...theirs]))
})

it('counts a whole snapshot whatever mark lies beside it, and not one that format 1 left half written', async () => {
  const { B, repository, night, builder, project } = await backedUp()
  const { id, path } = await builder.session({ cwd: project })
  await night()
  const marked = snapshotFilesIn(repository).at(-1)
  const unfinished = marked.replace(/000002-(.*)-\w+\./, '000003-$1-0123abcd.')
  put(unfinished, fs.readFileSync(marked).subarray(0, 40))
  for (const file of [marked, unfinished]) put(`${file}.pending`, '')
  remove(path)

  expect(codesOf(await night({ keepLast: 1 }))).toEqual(['source-gone'])
  await restore({ source: repository, root: B, selection: { ids: [id] } })
  expect(logOf(B, id)).toBeDefined()
})

it('takes the snapshot nearest to a date, says which, and keeps the last ones whatever the clock said', async () => {
  const passDays = controlClock()
  const { repository, night, first } = await backedUp()
  const date = new Date(Date.now() + 3_600_000).toISOString()
  passDays(1)
  const second = await night()
  passDays(-9000)
  const misdated = await night()
  passDays(9001)
  expect(misdated.notes).toEqual([expect.stringContaining('One of the two times is wrong')])
  expect((await inspect({ source: repository, snapshot: date })).notes).toEqual([
    expect.stringContaining(`is ${first.snapshot}, made at`),
  ])
  const { snapshot } = await night({ keepLast: 3 })
  expect(await snapshotIds(repository)).toEqual([second.snapshot, misdated.snapshot, snapshot])
})
