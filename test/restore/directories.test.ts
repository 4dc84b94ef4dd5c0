import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { edit, flipped, folder, scratch } from '../support/files.js'
import { all, changeDirectory, event, rename } from '../support/histories.js'
import {
  actionOf,
  aTurn,
  bodyOf,
  carry,
  carryPlain,
  expectHealthy,
  linesOf,
  logOf,
  reheader,
  textOf,
  work,
} from '../support/roots.js'

const ROAMING = all(
  changeDirectory('D:\\demo\\sub'),
  aTurn,
  event('workspace-root/change', { cwd: 'Q:\\unmapped' }),
  changeDirectory('D:\\demo\\项目'),
  aTurn,
  rename('Roamed'),
)

/** A session of root A that changed directory several times, and where each of those folders is on B. */
async function roamed({ compressed = true, then = ROAMING } = {}) {
  const at = scratch()
  const builder = new RootBuilder(at('root-a'), { compressed })
  const { id, path } = await builder.session({ cwd: 'D:\\demo', version: 4, then })
  const to = folder(at('here'))
  const places = { 'D:\\demo\\sub': at('here', 'sub'), 'D:\\demo\\项目': at('here', '项目'), 'Q:\\unmapped': to }
  const mapped = (lines) =>
    lines.slice(1).map((line) => (line.data?.cwd ? { ...line, data: { cwd: places[line.data.cwd] } } : line))
  return { at, A: builder.save(), B: at('root-b'), id, path, to, mapped }
}

function framesOf(path: string) {
  const body = bodyOf(fs.readFileSync(path))
  return frameEnds(body).map((end, index, ends) => body.toString('hex', ends[index - 1] ?? 0, end))
}

/** Writes the body's text again, in the frames that `cut` makes of it. */
async function reframe(path: string, cut: (text: string) => string[]) {
  const text = (await textOf(path)).toString()
  const bodyStart = text.indexOf('\n') + 1
  fs.writeFileSync(path, await encodeFrames([text.slice(0, bodyStart), ...cut(text.slice(bodyStart))]))
}

describe('a session that changed directory', () => {
  it('has every change mapped, and every other frame as it was', async () => {
    const { A, B, id, path, to, mapped } = await roamed()
    await carry(A, B, { to })
    expect((await linesOf(logOf(B, id))).slice(1)).toEqual(mapped(await linesOf(path)))
    const [before, after] = [framesOf(path), framesOf(logOf(B, id))]
    expect([after.length, after.filter((frame, index) => frame !== before[index]).length]).toEqual([before.length, 3])
    await expectHealthy(B)
  })

  it.each([
    ['is plain', false, () => {}],
    ['is one frame', true, (path) => reframe(path, (text) => [text])],
    ['has frames that end inside lines', true, (path) => reframe(path, (text) => text.match(/[^]{1,70}/gu))],
    ['has the changes in a torn frame', true, (path) => reframe(path, (text) => [text]).then(() => tear(path))],
  ])('is mapped, and is then the same work, if its log %s', async (_, compressed, alter) => {
    const { A, B, id, path, to, mapped } = await roamed({ compressed })
    const before = await linesOf(path)
    await alter(path)
    await (compressed ? carry : carryPlain)(A, B, { to })
    expect((await linesOf(logOf(B, id))).slice(1)).toEqual(mapped(before))
    expect([(await carry(A, B)).change, (await carry(B, A)).change]).toEqual([null, null])
  })

  function tear(path: string) {
    edit(path, (bytes) => bytes.subarray(0, -2))
  }

  it('is mapped inside a frame that is too large to decode at once', async () => {
    const filler = event('tool/result', { text: 'x'.repeat(1_000_000) })
    const { A, B, id, path, to, mapped } = await roamed({ then: all(...Array(36).fill(filler), ROAMING) })
    await reframe(path, (text) => [text])
    await carry(A, B, { to })
    expect((await linesOf(logOf(B, id))).slice(1)).toEqual(mapped(await linesOf(path)))
  })

  it('advances under its own paths, and still tells a conflict', async () => {
    const { A, B, id, path, to, mapped } = await roamed()
    await carry(A, B, { to })
    await work(A, id)
    expect([actionOf(await carry(B, A), id), actionOf(await carry(A, B), id)]).toEqual(['keep', 'advance'])
    expect((await linesOf(logOf(B, id))).slice(1)).toEqual(mapped(await linesOf(path)))
    await work(A, id)
    await work(B, id)
    expect((await carry(A, B)).problems[0].message).toContain('1 new turn here, and 1 in the other')
  })

  it('is the same work as a copy that 0.1.0 corrected with an event at its end', async () => {
    const { at, A, B, id, path, to, mapped } = await roamed()
    await reheader(B, path, { cwd: to })
    await work(B, id, changeDirectory(at('here', '项目')))
    await carry(A, at('root-c'), { to })
    for (const root of [A, at('root-c')]) expect(actionOf(await carry(root, B), id)).toBe('keep')

    await work(at('root-c'), id)
    expect(actionOf(await carry(at('root-c'), B), id)).toBe('advance')
    const expected = mapped(await linesOf(path))
    expect((await linesOf(logOf(B, id))).slice(1, expected.length + 1)).toEqual(expected)
  })

  it('is healed from a copy under other paths, and keeps its later turns', async () => {
    const { A, B, id, to } = await roamed()
    await carry(A, B, { to })
    const sharedFrames = frameEnds(fs.readFileSync(logOf(B, id))).length
    await work(B, id)
    const whole = fs.readFileSync(logOf(B, id))
    for (let frame = 1; frame < sharedFrames; frame++) {
      fs.writeFileSync(logOf(B, id), flipped(whole, frameEnds(whole)[frame] - 2))
      expect([frame, actionOf(await carry(A, B), id)]).toEqual([frame, 'heal'])
      expect(fs.readFileSync(logOf(B, id)).equals(whole)).toBe(true)
    }
  })
})
