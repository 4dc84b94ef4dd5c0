// What a release has written must open, whole, in every later one. These fixtures are never written again.
import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { RootBuilder } from '../fixtures/root-builder.js'
import { backup, doctor, inspect, restore, undo, verify } from '../src/index.js'
import { copy, readJson, scratch, tree } from './support/files.js'
import { expectWhole, snapshotIds } from './support/repositories.js'
import { bodyOf, butRefusals, logOf } from './support/roots.js'

const RELEASED = 'fixtures/released'

describe.each(fs.readdirSync(RELEASED).filter((name) => /^\d/.test(name)))('what %s wrote', (release) => {
  const fixture = (name: string) => join(RELEASED, release, name)
  const expected = readJson(fixture('expected.json'))

  it.each([['sessions.dshpack'], ['sessions.dshpack.age'], ['repository']])(
    '%s verifies and restores',
    async (name) => {
      const at = scratch()
      const options = { source: fixture(name), passphrase: 'fixture' }
      expect((await verify({ ...options, paths: [options.source], deep: true })).problems).toEqual([])
      expect((await inspect(options)).sessions.map(({ title }) => title).sort()).toEqual(expected.titles)
      await restore({
        ...options,
        root: at('root'),
        map: [{ from: 'C:\\Users\\you', to: at('projects') }],
        mkdir: true,
      })
      for (const [id, body] of Object.entries(expected.bodies))
        expect(bodyOf(fs.readFileSync(logOf(at('root'), id))).toString('base64')).toBe(body)
      // The fixture's made-up events are not all as DSH 0.2 would have them.
      expect(butRefusals((await doctor({ root: at('root'), deep: true })).findings)).toEqual([])
    },
  )

  function copyOfRepository() {
    // Whatever the clock says, the fixture's snapshots must not count as dated in the future.
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(2100, 0, 1), shouldAdvanceTime: true })
    onTestFinished(() => void vi.useRealTimers())
    return copy(fixture('repository'), scratch()('repository'))
  }

  it('the repository takes another night and a prune', async () => {
    const repository = copyOfRepository()
    const at = scratch()
    const map = [{ from: 'C:\\Users\\you', to: at('projects') }]
    await restore({ source: repository, root: at('root'), map, mkdir: true })
    const result = await backup({ root: at('root'), repository, origin: 'sample', keepLast: 2 })
    expect([result.problems, (await snapshotIds(repository)).length]).toEqual([[], 2])
  })

  it('a snapshot keeps its packs through a prune, though no newer one needs them', async () => {
    const repository = copyOfRepository()
    const other = new RootBuilder(scratch()('other'), { seed: 9 })
    await other.session({ title: 'Shares no byte with the fixture' })
    await backup({ root: other.save(), repository, origin: 'sample', keepLast: 2, dropDeleted: true })
    expect(await snapshotIds(repository)).toHaveLength(2)
    await expectWhole(repository)
  })

  it('a change in the history can be undone', async () => {
    const root = copy(fixture('repaired-root'), scratch()('root'))
    expect((await doctor({ root })).findings).toEqual([])
    await undo({ root })
    expect(tree(root)).toEqual(expected.beforeRepair)
  })
})
