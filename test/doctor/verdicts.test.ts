import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { put, RootBuilder, type RootSpec } from '../../fixtures/root-builder.js'
import { doctor, exportSessions } from '../../src/index.js'
import { copy, edit, editJson, flipped, folder, readJson, remove, scratch } from '../support/files.js'
import { aTurn, append, butRefusals, carry, IMAGE, linesOf, opening, reheader } from '../support/roots.js'

const CACHES = { '0.1': 'aggregate', '0.2': 'files' } as const

async function homeWith(cache: RootSpec['cache'], spec = {}) {
  const at = scratch()
  const builder = new RootBuilder(at('home'), { cache })
  const cwd = folder(at('project'))
  const session = await builder.session({ cwd, title: 'Notes', ...spec })
  const recordFile = at('home', `storages/session_projcache/sessions/${session.id}.json`)
  return { at, builder, cwd, root: builder.save(), recordFile, ...session }
}

async function verdictsOn(root: string, options = {}) {
  const { findings } = await doctor({ root, deep: true, ...options })
  return butRefusals(findings).map(({ code, severity }) => `${code} ${severity}`)
}

describe('the DSH of a home', () => {
  it.each([
    ['aggregate', [], '0.1'],
    ['files', ['profiles/node_modules/x'], '0.2'],
    ['both', [], '0.2'],
    ['none', [], '0.2'],
    ['both', ['profiles/node_modules/x'], '0.1'],
  ] as const)('with the caches "%s" and %j is %s', async (cache, files, expected) => {
    const { root } = await homeWith(cache)
    for (const file of files) put(join(root, file), '')
    expect((await doctor({ root })).dsh).toBe(expected)
  })

  it.each([
    ['.credentials.yaml', 'DEEPSEEK_API_KEY: unused\n', '0.1'],
    ['.credentials.yaml', 'version: 1\nrecords: {}\n', '0.2'],
    ['session.lock', '', '0.2'],
  ])('that 0.1 has started, with a %s of %j, is %s', async (name, text, expected) => {
    const { root, path } = await homeWith('both')
    folder(join(root, 'profiles/node_modules'))
    put(join(name === 'session.lock' ? dirname(path) : root, name), text)
    expect((await doctor({ root })).dsh).toBe(expected)
  })
})

it.each([
  [{ extra: 1 }, '0.1', [], []],
  [{ extra: 1 }, '0.2', ['bad-header loses-session'], []],
  [{ isSeeded: false }, '0.2', ['bad-header loses-session'], []],
  [{ isSeeded: true }, '0.2', ['bad-header loses-session'], ['bad-header loses-session']],
  [{ origin: 'import' }, '0.1', ['bad-header loses-session'], ['bad-header loses-session']],
  [{ sandboxMode: 'read-only' }, '0.2', ['bad-header stops-dsh'], ['bad-header stops-dsh']],
] as const)(
  'judges a header with %j for DSH %s, and mends it unless that takes a guess',
  async (keys, dsh, found, left) => {
    const { root, path } = await homeWith(CACHES[dsh])
    const [, ...events] = await linesOf(path)
    await reheader(root, path, keys)
    const headerVerdicts = async (options = {}) =>
      (await verdictsOn(root, options)).filter((each) => each.startsWith('bad-'))
    expect(await headerVerdicts()).toEqual(found)
    expect(await headerVerdicts({ fix: true })).toEqual(left)
    expect((await linesOf(path)).slice(1)).toEqual(events)
  },
)

it.each([
  ['0.1', 4],
  ['0.2', 5],
] as const)('notes once that DSH %s hides a log of v%i', async (dsh, version) => {
  const { root, path } = await homeWith(CACHES[dsh])
  await reheader(root, path, { version, isSeeded: false })
  put(join(root, 'storages/schedule.json'), '{')
  expect(await doctor({ root, deep: true, fix: true })).toMatchObject({
    findings: [],
    notes: [expect.stringContaining(`DSH ${dsh} uses this folder, but a newer DSH`)],
  })
})

it('names a session that has no folder, which DSH does not list', async () => {
  const { root, id } = await homeWith('files', { cwd: undefined })
  expect(await doctor({ root })).toMatchObject({ findings: [], notes: [expect.stringContaining(id)] })
})

it.each([
  ['0.1', 0, 20, 'bad-first-frame stops-dsh'],
  ['0.1', 4, 20, 'bad-first-frame cosmetic'],
  ['0.2', 0, 20, 'bad-first-frame cosmetic'],
  ['0.2', 4, 20, 'bad-first-frame loses-session'],
  ['0.1', 0, -9, 'damaged-log loses-session'],
  ['0.2', 0, -9, 'damaged-log cosmetic'],
] as const)('for DSH %s, damage to v%i of two generations at byte %i is %s', async (dsh, version, offset, verdict) => {
  const { root, path } = await homeWith(CACHES[dsh])
  const migrated = await reheader(root, path, { version: 4, isSeeded: false })
  edit(version === 0 ? path : migrated, (bytes) => flipped(bytes, offset))
  expect(await verdictsOn(root)).toEqual([verdict])
})

it('finds hidden turns whatever the times of the files are', async () => {
  const { at, root, path } = await homeWith('files')
  const migrated = await reheader(root, path, { version: 4, isSeeded: false })
  await append(path, aTurn)
  await append(migrated, opening)
  fs.utimesSync(path, 1, 1)
  expect(await verdictsOn(copy(root, at('copied')), { deep: false })).toEqual(['hidden-generation loses-session'])
})

it('takes a missing file for cosmetic, and says of no command that turns will fail', async () => {
  const { at, root } = await homeWith('files', { version: 4, file: { name: 'notes.txt', bytes: IMAGE } })
  remove(join(root, 'attachments'))
  expect(await verdictsOn(root)).toEqual(['missing-attachment cosmetic'])
  const { problems } = await exportSessions({ root, selection: { all: true }, output: at('x') })
  expect(problems).toMatchObject([{ message: expect.stringContaining('The session can continue') }])
})

describe('the cache', () => {
  it('of an older runtime says nothing of the length of a migrated log', async () => {
    const { root, recordFile } = await homeWith('files', { version: 4 })
    editJson(recordFile, ({ record }) => (record.rows.title.seq = 9999))
    expect(await verdictsOn(root)).toEqual(['log-cut-short loses-session'])
    editJson(recordFile, ({ record }) => delete record.identity.formatVersion)
    expect(await verdictsOn(root)).toEqual([])
  })

  it('is judged in the layout that DSH reads', async () => {
    const { root, id, recordFile } = await homeWith('both')
    editJson(join(root, 'storages/session_projcache.json'), ({ tables }) => (tables.sessions[id].identity.cwd = '/old'))
    expect(await verdictsOn(root)).toEqual([])
    remove(recordFile)
    expect(await verdictsOn(root)).toEqual(['missing-title cosmetic'])
  })

  it("marks a fork's record for 0.2, in a repair and in a restore", async () => {
    const fork = { header: { seedLength: 3 } }
    const old = await homeWith('aggregate', fork)
    const { root, recordFile } = await homeWith('files', fork)
    editJson(recordFile, ({ record }) => delete record.identity.isSeeded)
    expect([await verdictsOn(old.root), await verdictsOn(root)]).toEqual([[], ['stale-identity cosmetic']])
    expect(await verdictsOn(root, { fix: true })).toEqual([])
    await carry(old.root, old.at('new'))
    for (const path of [recordFile, old.at('new', `storages/session_projcache/sessions/${old.id}.json`)])
      expect(readJson(path).record.identity).toMatchObject({ isSeeded: true, inheritedEventCount: 3 })
  })

  it('keeps a title that the log has no event for', async () => {
    const { at, root, id, recordFile } = await homeWith('files', { title: undefined })
    editJson(recordFile, ({ record }) => {
      record.rows.title.val = 'Only here'
      record.identity.cwd = '/old'
    })
    expect(await verdictsOn(root, { fix: true })).toEqual([])
    await carry(root, at('new'))
    for (const path of [recordFile, at('new', `storages/session_projcache/sessions/${id}.json`)])
      expect(readJson(path).record.rows.title.val).toBe('Only here')
  })

  it.each([0, 4])('is rebuilt from a log of v%i with its last use, turns and tokens', async (version) => {
    const { at, root, id, path, recordFile } = await homeWith('files', { version })
    remove(recordFile)
    await carry(root, at('new'))
    await doctor({ root, fix: true })
    expect(readJson(at('new', `storages/session_projcache/sessions/${id}.json`))).toEqual(readJson(recordFile))
    const events = await linesOf(path)
    const prompt = events.findLast(({ type, data }) => type === 'user/message' && data.source.kind === 'user')
    const replies = events.filter(({ type }) => type === 'assistant/message')
    const outputTokens = replies.reduce((sum, { data }) => sum + data.usage.outputTokens, 0)
    expect(readJson(recordFile).record.rows).toMatchObject({
      title: { val: 'Notes' },
      sessionListMetadata: { val: { blank: false, lastPromptAt: prompt.time } },
      sessionStats: { val: { turns: 2, steps: replies.length } },
      tokenUsage: { val: { totals: { outputTokens } } },
    })
  })
})

it('names a reference that no file can stand for', async () => {
  const { at, root, path } = await homeWith('files', { version: 4 })
  const content = [{ type: 'file', attachment: { attachmentId: `sha256:${'a'.repeat(64)}`, name: '../x', bytes: 1 } }]
  await append(path, (transcript) => [transcript.event('user/message', { content })])
  const { problems } = await exportSessions({ root, selection: { all: true }, output: at('x') })
  expect(problems).toMatchObject([{ code: 'odd-attachment' }])
})
