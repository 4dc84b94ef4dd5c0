import { describe, expect, it } from 'vitest'
import { undo } from '../../src/index.js'
import { remove, tree } from '../support/files.js'
import { all, command, event, inStep, mode, pluginRecord, rename } from '../support/histories.js'
import { actionOf, append, aTurn, carry, linesOf, logOf, logsOf, opening, reheader, work } from '../support/roots.js'

const migrate = (root: string, id: string, version = 4) => reheader(root, logOf(root, id), { version, isSeeded: false })

/** The newer DSH opens the session, and goes on in its own generation. */
const inNew =
  (...makers) =>
  async (root: string, id: string) =>
    append(await migrate(root, id), all(opening, ...makers))
/** The older DSH goes on in its own. */
const inOld =
  (...makers) =>
  (root: string, id: string) =>
    append(logsOf(root, id)[0], all(...makers))
const inLater = (root: string, id: string) => migrate(root, id, 5)
const deleteOld = (root: string, id: string) => remove(logsOf(root, id)[0])
const goal = command(event('goal/change'))
const narrowing = all(mode('workspace-write'), mode('read-only'))

/** What the newer DSH would show. */
async function shown(root: string, id: string) {
  const [{ version }, ...events] = await linesOf(logOf(root, id))
  const turns = events.filter(({ type }) => type === 'turn/start').length
  return { version, turns, title: events.findLast(({ type }) => type === 'session/title').data.title }
}

describe('a session in several generations', () => {
  const OLD = 'Fix the login'
  const [named, renamed] = [rename('Here'), rename('There')]

  it.each([
    ['went on in a new one there', [inNew(aTurn)], [inOld(opening)], 'advance', [4, 3, OLD]],
    ['was only opened there', [inNew()], [], 'advance', [4, 2, OLD]],
    ['was only opened here, and worked on there', [inOld(aTurn)], [inNew()], 'advance', [0, 3, OLD]],
    ['ran idle commands here', [inOld(aTurn)], [inNew(command(), pluginRecord)], 'advance', [0, 3, OLD]],
    ['was only opened here, and got a goal there', [inOld(goal)], [inNew()], 'advance', [0, 2, OLD]],
    ['was opened on both, and worked on there', [inNew(), inOld(aTurn)], [inNew()], 'advance', [0, 3, OLD]],
    ['has turns there that a migration hides', [inNew(), inOld(aTurn)], [], 'advance', [0, 3, OLD]],
    ['was only opened there, and worked on here', [inNew()], [inOld(aTurn)], 'keep', [0, 3, OLD]],
    ['has only its migration there', [inNew(), deleteOld], [inOld(aTurn)], 'keep', [0, 3, OLD]],
    ['was opened here, and renamed there', [inOld(renamed)], [inNew()], 'advance', [4, 2, 'There']],
    ['went on here, and was renamed there', [inOld(renamed)], [inNew(aTurn)], 'advance', [4, 3, 'There']],
    ['was renamed here, and went on there', [inNew(aTurn)], [inOld(named)], 'advance', [4, 3, 'Here']],
    ['was renamed in the new one here', [inOld(aTurn)], [inNew(named)], 'advance', [0, 3, 'Here']],
    ['was renamed in the new one there', [inNew(renamed)], [inOld(aTurn)], 'advance', [0, 3, 'There']],
    ['has turns in both', [inOld(aTurn)], [inNew(aTurn)], 'conflict', [4, 3, OLD]],
    ['has turns in both, the other way round', [inNew(aTurn)], [inOld(aTurn)], 'conflict', [0, 3, OLD]],
    ['got a goal in the new one here', [inOld(aTurn)], [inNew(goal)], 'conflict', [4, 2, OLD]],
    ['got a narrower permission here', [inOld(aTurn)], [inNew(narrowing)], 'conflict', [4, 2, OLD]],
    ['got a goal in the old one here', [inNew(aTurn)], [inOld(goal)], 'conflict', [0, 2, OLD]],
    ['has only its migration here', [inOld(aTurn)], [inNew(), deleteOld], 'conflict', [4, 2, OLD]],
    ['is in a format here that we do not know', [inOld(aTurn)], [inLater], 'conflict', [5, 2, OLD]],
    ['is in a format there that we do not know', [inLater], [inOld(aTurn)], 'conflict', [0, 3, OLD]],
  ])('that %s', async (_, there, here, action, [version, turns, title]) => {
    const { A, B, id } = await inStep()
    for (const happen of there) await happen(A, id)
    for (const happen of here) await happen(B, id)
    const before = tree(B)

    const result = await carry(A, B)
    expect([actionOf(result, id), await shown(B, id)]).toEqual([action, { version, turns, title }])
    expect([result.notes, (await carry(A, B)).change]).toEqual([[], null])
    if (result.change !== null) await undo({ root: B })
    expect(tree(B)).toEqual(before)
  })

  it('keeps the title that shows here when both were renamed, and names the other', async () => {
    const { A, B, id } = await inStep()
    await inOld(renamed)(A, id)
    await inNew(named)(B, id)
    expect((await carry(A, B)).notes).toEqual([expect.stringContaining('"There" is not kept')])
    expect((await shown(B, id)).title).toBe('Here')
  })

  it('follows each rename in the old one, and never brings back a title that was changed here', async () => {
    const { A, B, id } = await inStep()
    await inNew()(B, id)
    for (const titles of [['One', 'Two'], ['Three']]) {
      await inOld(...titles.map(rename))(A, id)
      await carry(A, B)
      expect((await shown(B, id)).title).toBe(titles.at(-1))
    }
    await work(B, id, rename('Two'))
    expect((await carry(A, B)).change).toBeNull()
  })

  it('never hides the chosen copy under a higher generation when it replaces a conflict', async () => {
    const { A, B, id, body } = await inStep()
    await inOld(aTurn)(A, id)
    await inNew(aTurn)(B, id)
    await carry(A, B, { onConflict: 'replace' })
    expect([logsOf(B, id).length, body(B)]).toEqual([1, body(A)])
  })

  it('is in conflict when both have a higher one with turns, which would hide those that arrive', async () => {
    const { A, B, id } = await inStep()
    await inNew(aTurn)(A, id)
    await carry(A, B)
    await inOld(aTurn)(A, id)
    expect(actionOf(await carry(A, B), id)).toBe('conflict')
  })
})
