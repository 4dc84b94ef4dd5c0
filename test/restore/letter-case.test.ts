import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { move, undo } from '../../src/index.js'
import { caseRuleAt } from '../../src/system/letter-case.js'
import { canMountExfat, mountExfat } from '../support/exfat.js'
import { folder, isWindows, scratch, tree } from '../support/files.js'
import { actionOf, carry, codesOf, expectHealthy, linesOf, logOf, workspaceAt } from '../support/roots.js'

/** Two projects, each with one file attached under its own spelling, and mappings that take them to these folders. */
async function twoProjects() {
  const at = scratch()
  const builder = new RootBuilder(at('source'))
  const bytes = Buffer.from('one file')
  const two = await builder.session({ cwd: folder(at('two')), title: 'Two', file: { name: 'readme.md', bytes } })
  const one = await builder.session({ cwd: folder(at('one')), title: 'One', file: { name: 'README.md', bytes } })
  const mapTo = (first: string, second: string) => ({
    map: [
      { from: at('one'), to: first },
      { from: at('two'), to: second },
    ],
    mkdir: true,
  })
  return { at, source: builder.save(), one, two, mapTo }
}

async function renamedProject(root: string) {
  const at = scratch()
  const builder = new RootBuilder(root)
  const { id } = await builder.session({ cwd: folder(at('App')), title: 'Renamed' })
  builder.save()
  fs.renameSync(at('App'), at('between'))
  fs.renameSync(at('between'), at('app'))
  return { at, id }
}

async function expectAtHome(root: string, id: string, project: string) {
  const real = fs.realpathSync.native(project)
  expect((await linesOf(logOf(root, id)))[0].cwd).toBe(real)
  expect(workspaceAt(root, real).sessionIds).toContain(id)
}

describe("on this system's own disk", () => {
  it.skipIf(process.platform === 'darwin')('knows whether case counts', () => {
    expect(caseRuleAt(scratch()('not', 'yet'))).toBe(isWindows ? 'resolved' : 'distinct')
  })

  it.for([
    ['folders', ['Lib'], ['lib']],
    ['slugs', ['x-Y'], ['x', 'y']],
  ])('restores projects whose %s differ only in case, and undoes that', async ([, first, second]) => {
    const { at, source, one, two, mapTo } = await twoProjects()
    const root = at('root')
    expect((await carry(source, root, mapTo(at(...first), at(...second)))).problems).toEqual([])
    await expectAtHome(root, one.id, at(...first))
    await expectAtHome(root, two.id, at(...second))
    await expectHealthy(root)
    await undo({ root })
    expect(Object.keys(tree(root)).filter((path) => path.startsWith('sessions/'))).toEqual([])
  })

  it('follows a project whose name changed only in case, and undoes that', async () => {
    const root = scratch()('root')
    const { at, id } = await renamedProject(root)
    const before = tree(root)
    await move({ root, from: at('App'), to: at('app') })
    await expectAtHome(root, id, at('app'))
    await expectHealthy(root)
    await undo({ root })
    expect(tree(root)).toEqual(before)
  })
})

// Here a real path keeps the case that was asked for, so DSH accepts a folder only in its exact spelling.
describe.runIf(canMountExfat)('on exFAT under Linux', () => {
  it('restores one of two projects that differ only in case, and the other once it is mapped', async () => {
    const { at, source, one, two, mapTo } = await twoProjects()
    const root = join(mountExfat(), 'root')
    for (const action of ['add', 'keep']) {
      const result = await carry(source, root, mapTo(at('Lib'), at('lib')))
      expect([actionOf(result, two.id), actionOf(result, one.id)].sort()).toEqual([action, 'skip'])
      expect(codesOf(result)).toEqual(['skipped'])
      await expectHealthy(root)
    }
    expect((await carry(source, root, mapTo(at('first'), at('second')))).problems).toEqual([])
    await expectHealthy(root)
  })

  it('refuses a move that changes only case', async () => {
    const root = join(mountExfat(), 'root')
    const { at } = await renamedProject(root)
    const before = tree(root)
    for (const dryRun of [true, false])
      await expect(move({ root, from: at('App'), to: at('app'), dryRun })).rejects.toMatchObject({
        code: 'letter-case',
      })
    expect(tree(root)).toEqual(before)
  })

  it('makes that move by way of another name, as the refusal advises', async () => {
    const root = join(mountExfat(), 'root')
    const { at, id } = await renamedProject(root)
    await move({ root, from: at('App'), to: at('other'), keepPaths: true })
    await move({ root, from: at('other'), to: at('app') })
    await expectAtHome(root, id, at('app'))
    await expectHealthy(root)
  })
})
