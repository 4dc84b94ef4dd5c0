import { randomBytes } from 'node:crypto'
import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { encodeFrames, type Transcript } from '../../src/jobs/bench/transcript.js'
import { clearHistory, listHistory, move, undo } from '../../src/index.js'
import { edit, editJson, filesIn, folder, tree } from '../support/files.js'
import {
  aTurn,
  carry,
  expectHealthy,
  expectStartable,
  IMAGE,
  logOf,
  logsOf,
  opening,
  recordOf,
  registryOf,
  reheader,
  carryPlain,
  twoMachines,
  work,
  workspaceAt,
} from '../support/roots.js'

describe('undo', () => {
  it('goes back one change at a time, to nothing', async () => {
    const { at, A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    const first = tree(B)
    await work(A, plain.id)
    await carry(A, B)
    await undo({ root: B, dryRun: true })
    expect(tree(B)).not.toEqual(first)
    await undo({ root: B })
    expect(tree(B)).toEqual(first)
    await undo({ root: B })
    expect([fs.readdirSync(B), fs.existsSync(at('b'))]).toEqual([['.dsh-pack'], true])
    await expect(undo({ root: B })).rejects.toMatchObject({ code: 'nothing-to-undo' })
  })

  it('refuses to discard work, and tolerates housekeeping', async () => {
    const { A, B, toB, plain, pictured } = await twoMachines()
    await carry(A, B, toB)
    await work(B, pictured.id, opening)
    const log = fs.readFileSync(logOf(B, plain.id))
    await work(B, plain.id)
    const before = tree(B, { history: true })
    await expect(undo({ root: B })).rejects.toMatchObject({
      code: 'work-since',
      message: expect.stringContaining(plain.id),
    })
    expect(tree(B, { history: true })).toEqual(before)
    fs.writeFileSync(logOf(B, plain.id), log)
    await undo({ root: B })
    expect(tree(B)).toEqual({})
  })

  it("takes back our entries and keeps DSH's later ones, with an attachment that they share", async () => {
    const { at, A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    const cwd = at('b', 'my project')
    const later = await new RootBuilder(B, { seed: 9 }).session({ cwd, image: IMAGE })
    editJson(at('root-b', 'storages/workspace.json'), ({ global, tables }) =>
      tables.workspaces[global.workspaceIds.find((id) => tables.workspaces[id].path === cwd)].sessionIds.unshift(
        later.id,
      ),
    )
    editJson(
      at('root-b', 'storages/session_projcache.json'),
      ({ tables }) =>
        (tables.sessions[later.id] = { identity: { createdAt: later.transcript.header.createdAt, cwd }, rows: {} }),
    )

    await undo({ root: B })
    expect([
      workspaceAt(B, cwd).sessionIds,
      registryOf(B).global.workspaceIds.length,
      registryOf(B).global.archivedSessionIds,
    ]).toEqual([[later.id], 1, []])
    expect([recordOf(B, plain.id), recordOf(B, later.id).rows]).toEqual([undefined, {}])
    await expectHealthy(B)
  })

  it('takes along a generation that DSH made by opening a moved session', async () => {
    const { at, A, plain } = await twoMachines()
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    await reheader(A, logOf(A, plain.id), { version: 4 })
    await undo({ root: A })
    expect(logsOf(A, plain.id)).toEqual([plain.path])
    await expectStartable(A)
  })

  it('leaves a higher generation that was there before', async () => {
    const { A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    const legacy = logOf(B, plain.id)
    const higher = await reheader(B, legacy, { version: 4 })
    fs.rmSync(legacy)
    await carry(A, B)
    await work(B, plain.id, opening)
    await undo({ root: B })
    expect(logsOf(B, plain.id)).toEqual([higher])
  })

  it('refuses to strand a session that was started in a moved workspace', async () => {
    const { at, A } = await twoMachines()
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    editJson(at('root-a', 'storages/workspace.json'), ({ tables }) =>
      Object.values(tables.workspaces)[0].sessionIds.push('session-new'),
    )
    await expect(undo({ root: A })).rejects.toMatchObject({ code: 'work-since' })
  })

  it('needs no hard links', async () => {
    const { at, A } = await twoMachines()
    const before = tree(A)
    const spy = vi.spyOn(fs, 'linkSync').mockImplementation(() => {
      throw Object.assign(new Error('not on this disk'), { code: 'EPERM' })
    })
    onTestFinished(() => spy.mockRestore())
    await move({ root: A, from: at('a'), to: folder(at('b')) })
    await undo({ root: A })
    expect(tree(A)).toEqual(before)
  })
})

describe('undo, whatever the clock says', () => {
  const setClockBack = (frames: typeof aTurn) => (transcript: Transcript) =>
    frames(Object.assign(transcript, { time: 1 }))
  const goal = (transcript: Transcript) => [transcript.event('goal/change', { objective: 'compact' })]

  /** Root B with one restored session. `reopen` does to its torn tail what DSH does. */
  async function restored({ torn = false, compressed = true, journal = 'current' }) {
    const { A, B, toB, plain } = await twoMachines({ compressed })
    await work(A, plain.id, goal)
    const whole = fs.statSync(plain.path).size
    // It is longer than all that comes after, so the log shrinks.
    const half = `{"type":"user/message","data":"${randomBytes(40_000).toString('hex')}`
    if (torn) fs.appendFileSync(plain.path, compressed ? (await encodeFrames([half])).subarray(0, -9) : half)
    const tornBytes = fs.statSync(plain.path).size - whole
    await (compressed ? carry(A, B, toB) : carryPlain(A, B, toB))
    if (journal === '0.1.0')
      editJson(join(B, '.dsh-pack/history/1/done.json'), ({ groups }) => {
        for (const step of groups.flatMap(({ steps }) => steps))
          Object.assign(step, { checksum: undefined, rows: undefined })
      })
    const path = logOf(B, plain.id)
    return { B, id: plain.id, path, reopen: () => fs.truncateSync(path, fs.statSync(path).size - tornBytes) }
  }

  const logs = [true, false].flatMap((torn) => [true, false].map((compressed) => ({ torn, compressed })))
  const journals = ['current', '0.1.0'].flatMap((journal) => logs.map((log) => ({ ...log, journal })))

  it.each(journals)('keeps a turn that seems older than the restore: %o', async (kind) => {
    const { B, id, reopen } = await restored(kind)
    reopen()
    await work(B, id, setClockBack(aTurn))
    await expect(undo({ root: B })).rejects.toMatchObject({ code: 'work-since' })
  })

  it.each(logs)('takes back a session that was only opened: %o', async (kind) => {
    const { B, id, reopen } = await restored(kind)
    reopen()
    await work(B, id, opening)
    await undo({ root: B })
    await clearHistory({ root: B })
    expect(tree(B, { history: true })).toEqual({})
  })

  it('keeps for good a changed log that a journal of 0.1.0 cannot vouch for', async () => {
    const { B, id } = await restored({ journal: '0.1.0' })
    await work(B, id, opening)
    await undo({ root: B })
    await clearHistory({ root: B })
    expect((await listHistory({ root: B })).changes).toMatchObject([{ onlyCopyOf: [id] }])
  })

  it.each([true, false])('keeps a log that has other words in the same number of bytes (torn: %s)', async (torn) => {
    const { B, path } = await restored({ torn, compressed: false })
    edit(path, (bytes) => bytes.toString().replace('"compact"', '"COMPACT"'))
    await expect(undo({ root: B })).rejects.toMatchObject({ code: 'work-since' })
  })

  it.each([
    ['a turn', aTurn],
    ['a goal', goal],
  ])('keeps %s in a generation that DSH has made since', async (_, frames) => {
    const { B, id, path } = await restored({})
    await reheader(B, path, { version: 4 })
    await work(B, id, opening)
    await undo({ root: B, dryRun: true })
    await work(B, id, setClockBack(frames))
    await expect(undo({ root: B })).rejects.toMatchObject({ code: 'work-since' })
  })

  it('keeps an attachment that a session with an old file time has come to use', async () => {
    const { B } = await restored({})
    const { path } = await new RootBuilder(B, { seed: 9 }).session({ cwd: B, image: IMAGE })
    fs.utimesSync(path, 1, 1)
    await undo({ root: B })
    expect(filesIn(join(B, 'attachments'))).toHaveLength(1)
  })
})

it('bounds the history, but never ages out or clears unasked turns that exist nowhere else', async () => {
  const { A, B, toB, plain } = await twoMachines()
  await carry(A, B, toB)
  await Promise.all([A, B].map((root) => work(root, plain.id)))
  const onlyCopy = fs.readFileSync(logOf(B, plain.id))
  const { change } = await carry(A, B, { onConflict: 'replace' })
  let notes
  for (let round = 0; round < 22; round++) {
    await work(A, plain.id)
    notes = (await carry(A, B)).notes
  }
  expect([(await listHistory({ root: B })).changes.length, notes]).toEqual([
    21,
    [expect.stringContaining(`--clear ${change}`)],
  ])

  await clearHistory({ root: B })
  const [kept, ...others] = (await listHistory({ root: B })).changes
  expect([others, filesIn(kept.folder).some((path) => fs.readFileSync(path).equals(onlyCopy))]).toEqual([[], true])
  await clearHistory({ root: B, id: change })
  expect((await listHistory({ root: B })).changes).toEqual([])
})
