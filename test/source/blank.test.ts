import fs from 'node:fs'
import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { backup, exportSessions, restore } from '../../src/index.js'
import { edit, folder, scratch } from '../support/files.js'
import { all, command, mode } from '../support/histories.js'
import { append, aTurn, opening, registryOf, reheader } from '../support/roots.js'

/** A root with a session that was used, and one in a folder that is gone which was only opened. */
async function withBlank() {
  const at = scratch()
  const builder = new RootBuilder(at('root-a'), { cache: 'none' })
  const used = await builder.session({ cwd: folder(at('project')) })
  const blank = await builder.session({ cwd: at('other') })
  edit(blank.path, (bytes) => bytes.subarray(0, frameEnds(bytes)[0]))
  await append(blank.path, all(mode('read-only'), opening, command()))
  return { at, builder, A: builder.save(), B: at('root-b'), output: at('a.dshpack'), used, blank }
}

const idsOf = ({ sessions }) => sessions.map(({ id }) => id).sort()

describe('a blank session', () => {
  it('is left out of an export, with its workspace, and that is said', async () => {
    const { A, output, used, blank } = await withBlank()
    const result = await exportSessions({ root: A, selection: { all: true }, output })
    expect([idsOf(result), result.problems]).toEqual([[used.id], []])
    expect(result.notes).toContainEqual(expect.stringContaining('1 blank session'))
    expect(fs.readFileSync(output).includes(blank.id)).toBe(false)
  })

  it('travels when it is named', async () => {
    const { A, B, output, blank } = await withBlank()
    const selection = { ids: [blank.id] }
    await exportSessions({ root: A, selection, output })
    await expect(restore({ source: output, root: B })).rejects.toMatchObject({
      code: 'no-match',
      message: expect.stringContaining('is blank'),
    })
    expect(idsOf(await restore({ source: output, root: B, selection }))).toEqual([blank.id])
  })

  it('is backed up, and restored only when it is named', async () => {
    const { at, A, B, used, blank } = await withBlank()
    const source = at('repository')
    await backup({ root: A, repository: source })
    expect(idsOf(await restore({ source, root: B }))).toEqual([used.id])
    expect(registryOf(B).global.workspaceIds).toHaveLength(1)
    expect(idsOf(await restore({ source, root: B, selection: { ids: [blank.id] } }))).toEqual([blank.id])
  })

  it.each([
    ['is torn', ({ blank }) => edit(blank.path, (bytes) => bytes.subarray(0, -9))],
    ['is damaged', ({ blank }) => fs.appendFileSync(blank.path, 'not a frame')],
    ['is of a later format', ({ A, blank }) => reheader(A, blank.path, { version: 5 })],
    ['has a subagent', ({ builder, blank, at }) => builder.session({ cwd: at('other'), parent: blank.id })],
    [
      'has a turn in an older generation',
      ({ A, blank }) => reheader(A, blank.path, { version: 4 }).then(() => append(blank.path, aTurn)),
    ],
  ])('is none if it %s', async (_, alter) => {
    const made = await withBlank()
    await alter(made)
    const result = await exportSessions({ root: made.A, selection: { all: true }, output: made.output })
    expect(idsOf(result)).toContain(made.blank.id)
  })
})
