import { describe, expect, it } from 'vitest'
import { frameEnds } from '../../src/frames/scanner.js'
import { doctor, listHistory, undo } from '../../src/index.js'
import { msg } from '../../src/messages/message.js'
import { render } from '../../src/messages/render.js'
import { edit, editJson, flipped, remove, tree } from '../support/files.js'
import { all, command, event, inStep, mode, nothing, pluginRecord, rename, twoTurns } from '../support/histories.js'
import {
  actionOf,
  aTurn,
  bodyOf,
  butRefusals,
  carry,
  carryPlain,
  codesOf,
  expectHealthy,
  linesOf,
  logOf,
  opening,
  recordOf,
  twoMachines,
  work,
} from '../support/roots.js'

const closers = all(
  event('tool/result', { message: { id: 'interrupted-tool-result-call-9' } }),
  event('step/end'),
  event('turn/end', { reason: { kind: 'interrupted' } }),
  event('agent/inbox/spliced', { removedCount: 1, inserted: [], outcome: 'canceled' }),
)

describe('a session that the target has', () => {
  it.each([
    ['is the same', nothing, nothing, 'keep'],
    ['is ahead here', nothing, aTurn, 'keep'],
    ['is ahead there', aTurn, nothing, 'advance'],
    ['was opened here and worked on there', aTurn, opening, 'advance'],
    ['was worked on here and opened there', opening, aTurn, 'keep'],
    ['was opened on both', opening, opening, 'keep'],
    ['was only opened there', opening, nothing, 'keep'],
    ['was closed up after a crash here', aTurn, all(closers, opening), 'advance'],
    ['has our own directory correction here', aTurn, event('working-directory/change', { cwd: '/x' }), 'advance'],
    ['got the same permission on both', all(mode('read-only'), aTurn), all(opening, mode('read-only')), 'advance'],
    ['was renamed there', rename('New'), opening, 'advance'],
    ['was renamed on both', rename('There'), rename('Here'), 'keep'],
    ['ran a command that changed nothing here', aTurn, all(opening, command()), 'advance'],
    ['ran a command that changed nothing there', command(), nothing, 'keep'],
    ["has a plugin's ignorable record here", aTurn, pluginRecord, 'advance'],
    ["has a plugin's record that is not ignorable here", aTurn, event('plugin:viewer/seen'), 'conflict'],
    ['got a goal here', aTurn, command(event('goal/change')), 'conflict'],
    ['went into plan mode here', aTurn, command(event('plan/mode', { active: true })), 'conflict'],
    ['got feedback here', aTurn, command(event('feedback/message-put')), 'conflict'],
    ['got another model here', aTurn, event('model/selection'), 'conflict'],
    ['got a goal there', command(event('goal/change')), command(), 'advance'],
    ['has new turns on both', aTurn, aTurn, 'conflict'],
    ['got another permission here', all(mode('danger-full-access'), aTurn), mode('read-only'), 'conflict'],
    ['has an unknown event here', aTurn, event('future/thing'), 'conflict'],
    ['has a real tool result here', aTurn, event('tool/result', { message: { id: 'real' } }), 'conflict'],
    [
      'has a real end of turn here',
      aTurn,
      all(event('step/end'), event('turn/end', { reason: { kind: 'completed' } })),
      'conflict',
    ],
    ['has a queued prompt here', aTurn, event('agent/inbox/spliced', { inserted: [{}] }), 'conflict'],
  ])('and that %s', async (_, there, here, action) => {
    const { A, B, id, body } = await inStep()
    await work(A, id, there)
    await work(B, id, here)
    const [before, path] = [body(B), logOf(B, id)]

    const result = await carry(A, B)
    const codes = codesOf({ problems: butRefusals(result.problems) })
    expect([actionOf(result, id), codes]).toEqual([action, action === 'conflict' ? ['conflict'] : []])
    expect([body(B), logOf(B, id)]).toEqual([action === 'advance' ? body(A) : before, path])
    expect(butRefusals((await doctor({ root: B, deep: true })).findings)).toEqual([])
    const once = tree(B, { history: true })
    await carry(A, B)
    expect(tree(B, { history: true })).toEqual(once)
  })

  it('keeps a rename made only here, and then both sides agree', async () => {
    const { A, B, id } = await inStep()
    await work(A, id)
    await work(B, id, rename('Renamed here'))
    await carry(A, B)
    expect((await linesOf(logOf(B, id))).slice(1, -1)).toEqual((await linesOf(logOf(A, id))).slice(1))
    await carry(B, A)
    expect([A, B].map((root) => recordOf(root, id).rows.title.val)).toEqual(['Renamed here', 'Renamed here'])
    expect([(await carry(A, B)).change, (await carry(B, A)).change]).toEqual([null, null])
  })

  it('takes a rename made only there, though the work is here', async () => {
    const { A, B, id } = await inStep()
    await work(A, id, rename('Renamed there'))
    await work(B, id)
    const before = await linesOf(logOf(B, id))
    expect(actionOf(await carry(A, B), id)).toBe('advance')
    expect((await linesOf(logOf(B, id))).slice(0, -1)).toEqual(before)
    expect([recordOf(B, id).rows.title.val, (await carry(A, B)).change]).toEqual(['Renamed there', null])
    await expectHealthy(B)
  })

  it.each([
    [nothing, 'Here', 'There'],
    [aTurn, 'There', 'Here'],
  ])('names the title that loses when both were renamed (%#)', async (there, kept, lost) => {
    const { A, B, id } = await inStep()
    await work(A, id, all(there, rename('There')))
    await work(B, id, rename('Here'))
    expect((await carry(A, B)).notes).toEqual([expect.stringContaining(`"${lost}" is not kept`)])
    expect((await linesOf(logOf(B, id))).at(-1).data.title).toBe(kept)
  })

  it.each([
    ['read-only', 'workspace-write', 1],
    ['workspace-write', 'danger-full-access', 1],
    ['read-only', 'some-later-mode', 1],
    ['danger-full-access', 'danger-full-access', 0],
    ['danger-full-access', 'read-only', 0],
  ])('says so only if the permission widens, from %s to %s', async (before, after, notes) => {
    const { A, B, id } = await inStep()
    await work(A, id, mode(before))
    await carry(A, B)
    await work(A, id, all(mode(after), aTurn))
    const result = await carry(A, B)
    expect(actionOf(result, id)).toBe('advance')
    expect(result.notes).toEqual(Array(notes).fill(expect.stringContaining(`the permission ${after}`)))
  })

  it('says so if replacing a conflict widens the permission', async () => {
    const { A, B, id } = await inStep()
    await work(A, id, all(mode('danger-full-access'), aTurn))
    await work(B, id, mode('read-only'))
    expect((await carry(A, B, { onConflict: 'replace' })).notes).toEqual([
      expect.stringContaining('danger-full-access, but here it had read-only'),
    ])
  })

  it('says where a conflict starts, restores the rest, replaces on request, and undoes that', async () => {
    const { at, A, B, id, body, plain, pictured } = await inStep()
    await work(A, id, twoTurns)
    await work(A, pictured.id)
    await work(B, id)
    editJson(
      at('root-b', 'storages/session_projcache.json'),
      ({ tables }) => (tables.sessions[id].rows.sessionStats = { ver: 9, seq: plain.transcript.nextSeq + 3, val: {} }),
    )

    const result = await carry(A, B)
    expect(result.problems[0].message).toContain(render(msg('session.diverged', { here: 1, there: 2 })))
    expect(actionOf(result, pictured.id)).toBe('advance')
    const before = tree(B)
    expect(actionOf(await carry(A, B, { onConflict: 'replace' }), id)).toBe('replace')
    expect([body(B), recordOf(B, id).rows.sessionStats]).toEqual([body(A), recordOf(A, id).rows.sessionStats])
    expect((await listHistory({ root: B })).changes[0].onlyCopyOf).toEqual([id])
    await undo({ root: B })
    expect(tree(B)).toEqual(before)
  })

  it('is not archived again by an older copy once it has been taken up here', async () => {
    const { at, A, B, archived } = await inStep()
    editJson(at('root-b', 'storages/workspace.json'), ({ global }) => (global.archivedSessionIds = []))
    await work(B, archived.id)
    expect((await carry(A, B)).change).toBeNull()
  })

  it('sees through DSH rewriting a torn tail', async () => {
    const { A, B, id, body } = await inStep()
    await work(A, id)
    edit(logOf(B, id), (bytes) => Buffer.concat([bytes.subarray(0, frameEnds(bytes)[0]), body(A).subarray(0, -2)]))
    await work(A, id)
    expect([actionOf(await carry(A, B), id), body(B)]).toEqual(['advance', body(A)])
  })
})

it.each([
  ['heal', nothing],
  ['conflict', twoTurns],
])('a damaged plain log with a turn of its own ends in %s', async (action, there) => {
  const { A, B, toB, plain } = await twoMachines({ compressed: false })
  await carryPlain(A, B, toB)
  await work(A, plain.id, there)
  await work(B, plain.id)
  const whole = await linesOf(logOf(B, plain.id))
  edit(logOf(B, plain.id), (bytes) => bytes.fill(0, 900, 940))
  expect(actionOf(await carry(A, B), plain.id)).toBe(action)
  if (action === 'heal') expect(await linesOf(logOf(B, plain.id))).toEqual(whole)
})

describe('a damaged copy', () => {
  const inFrame = (index: number) => (bytes: Buffer) => flipped(bytes, frameEnds(bytes).at(index)! - 6)
  const damages = [
    ['a flipped bit', inFrame(2)],
    ['a broken frame header', (bytes: Buffer) => flipped(bytes, frameEnds(bytes)[2])],
    ['a zeroed stretch', (bytes: Buffer) => Buffer.from(bytes).fill(0, 400, 900)],
    ['a zeroed start', (bytes: Buffer) => Buffer.from(bytes).fill(0, 0, 512)],
    ['a flipped bit in its header', inFrame(0)],
    ['a lost first frame', (bytes: Buffer) => bodyOf(bytes)],
    ['zero padding', (bytes: Buffer) => Buffer.concat([bytes, Buffer.alloc(4096)])],
  ] as const

  it.each(damages)('with %s is healed, keeping its later turns', async (_, damage) => {
    const { A, B, id, body } = await inStep()
    await work(B, id)
    const whole = body(B)
    edit(logOf(B, id), damage)
    const result = await carry(A, B)
    expect([actionOf(result, id), result.problems, body(B)]).toEqual(['heal', [], whole])
    await expectHealthy(B)
  })

  it.each([...damages, ['nothing left', () => Buffer.alloc(0)] as const])(
    'with %s gives way to one that is ahead',
    async (_, damage) => {
      const { A, B, id, body } = await inStep()
      await work(A, id)
      await work(B, id, opening)
      edit(logOf(B, id), damage)
      expect([actionOf(await carry(A, B), id), body(B)]).toEqual(['heal', body(A)])
    },
  )

  it.each([
    ['its own later turn is the damaged part', nothing, inFrame(-2)],
    ['both sides went on', twoTurns, inFrame(2)],
    ['both went on and the damage is where they part', twoTurns, inFrame(-3)],
  ])('is a conflict when %s', async (_, there, damage) => {
    const { A, B, id } = await inStep()
    await work(A, id, there)
    await work(B, id)
    edit(logOf(B, id), damage)
    const before = tree(B)
    expect([actionOf(await carry(A, B), id), tree(B)]).toEqual(['conflict', before])
  })

  it('is healed far into a long log', async () => {
    const { B, A, id, body } = await inStep()
    await work(A, id, (transcript) => Array.from({ length: 500 }, () => transcript.turn()).flat())
    await carry(A, B)
    await work(B, id)
    const whole = body(B)
    edit(logOf(B, id), inFrame(-40))
    expect(whole.length).toBeGreaterThan(3 * 1024 * 1024)
    expect([actionOf(await carry(A, B), id), body(B).equals(whole)]).toEqual(['heal', true])
  })

  it('from there never replaces a whole one', async () => {
    const { A, B, id } = await inStep()
    await work(A, id)
    edit(logOf(A, id), inFrame(2))
    const before = tree(B)
    expect([codesOf(await carry(A, B, { onConflict: 'replace' })), tree(B)]).toEqual([['damaged-log'], before])
  })
})

it('brings back a missing attachment and the storages of sessions that are the same', async () => {
  const { at, A, B } = await inStep()
  const before = tree(at('root-b', 'attachments'))
  for (const name of ['attachments', 'storages']) remove(at('root-b', name))
  await carry(A, B)
  expect(tree(at('root-b', 'attachments'))).toEqual(before)
  await expectHealthy(B)
})
