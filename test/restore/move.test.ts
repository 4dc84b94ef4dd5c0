import fs from 'node:fs'
import { sep } from 'node:path'
import { expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { doctor, move, undo } from '../../src/index.js'
import { folder, scratch, tree } from '../support/files.js'
import {
  append,
  bodyOf,
  expectHealthy,
  linesOf,
  logOf,
  logsOf,
  registryOf,
  reheader,
  twoMachines,
  workspaceAt,
} from '../support/roots.js'

it('moves workspaces beneath a folder, merges into one already there, and undoes that', async () => {
  const { at, builder, A, plain, pictured } = await twoMachines({ cache: 'both' })
  const resident = await builder.session({ cwd: at('b', 'my project'), title: 'Resident' })
  const neighbour = await builder.session({ cwd: folder(at('ab')), title: 'Neighbour' })
  await append(await reheader(A, plain.path, { version: 4 }), (transcript) => [
    transcript.event('working-directory/change', { cwd: at('a', '项目') }),
  ])
  builder.save()
  const [before, body] = [tree(A), bodyOf(fs.readFileSync(pictured.path))]
  fs.renameSync(at('a'), at('b'))

  expect((await move({ root: A, from: at('a') + sep, to: at('b') })).sessions).toHaveLength(4)
  expect(workspaceAt(A, at('b', 'my project')).sessionIds).toEqual([resident.id, plain.id])
  expect([registryOf(A).global.workspaceIds.length, logsOf(A, plain.id).length, logOf(A, neighbour.id)]).toEqual([
    3,
    2,
    neighbour.path,
  ])
  expect(bodyOf(fs.readFileSync(logOf(A, pictured.id)))).toEqual(body)
  expect((await linesOf(logOf(A, plain.id))).at(-1).data.cwd).toBe(at('b', '项目'))
  expect((await doctor({ root: A })).findings).toEqual([])
  await undo({ root: A })
  expect(tree(A)).toEqual(before)
})

it("re-homes sessions that were copied under another system's path", async () => {
  const at = scratch()
  const { id } = await new RootBuilder(at('root-a')).session({ cwd: 'Q:\\Demo\\proj', title: 'Copied' })
  await move({ root: at('root-a'), from: 'q:/demo', to: at('demo'), mkdir: true })
  expect((await linesOf(logOf(at('root-a'), id)))[0].cwd).toBe(at('demo', 'proj'))
})

it('rewrites in place when both paths have one slug', async () => {
  const at = scratch()
  const builder = new RootBuilder(at('root-a'))
  const { path } = await builder.session({ cwd: at('x-y'), title: 'Same slug' })
  await move({ root: builder.save(), from: at('x-y'), to: folder(at('x', 'y')) })
  expect((await linesOf(path))[0].cwd).toBe(at('x', 'y'))
  await expectHealthy(at('root-a'))
})

it('refuses a destination that is not there, and a source that names nothing', async () => {
  const { at, A } = await twoMachines()
  await expect(move({ root: A, from: at('a'), to: at('typo') })).rejects.toMatchObject({ code: 'unmapped' })
  await expect(move({ root: A, from: at('typo'), to: at('a') })).rejects.toMatchObject({ code: 'no-match' })
})
