// Snapshots share their records, and pruning merges their packs.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { dirname, relative } from 'node:path'
import { decompress } from 'fzstd'
import { describe, expect, it } from 'vitest'
import { backup, inspect, prune, verify } from '../../src/index.js'
import { lacks } from '../support/cli.js'
import { edit, filesIn, flipped, remove } from '../support/files.js'
import { expectWhole, packsIn, payloadOf, restoredPayload, sizeOf, snapshotFilesIn } from '../support/repositories.js'
import { append, codesOf, twoMachines, work } from '../support/roots.js'

async function withManySessions() {
  const { at, A, builder, project } = await twoMachines()
  const sessions = []
  for (let count = 0; count < 60; count++) sessions.push(await builder.session({ cwd: project, size: 1 }))
  builder.save()
  const repository = at('repository')
  const night = (options = {}) => backup({ root: A, repository, ...options })
  await night()
  const layers = () => filesIn(repository).filter((path) => path.endsWith('.layer'))
  return { at, A, builder, project, repository, night, sessions, layers }
}

it('adds next to nothing on an idle night, and restores every snapshot through merged layers and packs', async () => {
  const { at, A, builder, project, repository, night, sessions, layers } = await withManySessions()
  const size = sizeOf(repository)
  await night()
  expect(sizeOf(repository) - size).toBeLessThan(1000)

  const expected = new Map()
  for (let count = 0; count < 18; count++) {
    for (const { id } of sessions.slice(count, count + 12)) await work(A, id)
    if (count % 4 === 0) await builder.session({ cwd: project, size: 1 })
    if (count % 5 === 0) remove(sessions.pop().path)
    builder.save()
    const { snapshot } = await night()
    expected.set(snapshot, { payload: payloadOf(A), workspaces: (await inspect({ source: repository })).workspaces })
  }
  expect(layers().length).toBeGreaterThan(2 * 4)
  await prune({ root: A, repository, keepLast: 100 })
  expect(packsIn(repository)).toHaveLength(1)
  for (const [snapshot, { payload, workspaces }] of [...expected].filter((_, at) => at % 3 === 2)) {
    expect(await restoredPayload(repository, snapshot, at('R'))).toEqual(payload)
    expect((await inspect({ source: repository, snapshot })).workspaces).toEqual(workspaces)
  }
  await expectWhole(repository)

  edit(packsIn(repository)[0], (bytes) => flipped(bytes, 20))
  expect(await verify({ paths: [repository] })).toMatchObject({
    problems: [],
    notes: [expect.stringContaining(packsIn(repository)[0].slice(-20))],
  })
  expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
})

it('stores at most 1.1 times the new bytes on a night of work', async () => {
  const { repository, night, sessions } = await withManySessions()
  for (let count = 0; count < 6; count++) {
    const size = sizeOf(repository)
    for (const { path } of sessions.slice(count, count + 20))
      await append(path, (transcript) => [...transcript.turn(), ...transcript.turn()])
    const { added } = await night()
    expect(sizeOf(repository) - size).toBeLessThan(1.1 * added)
  }
})

it('leaves no word of a deleted session once its last snapshot is dropped', async () => {
  const { A, builder, project, repository, night } = await withManySessions()
  const { path } = await builder.session({ cwd: project, title: 'A secret title' })
  for (let count = 0; count < 20; count++) await builder.session({ cwd: project, size: 1 })
  builder.save()
  await night()
  const holders = () =>
    filesIn(repository).filter(
      (file) => /\.(layer|snapshot)$/.test(file) && Buffer.from(decompress(fs.readFileSync(file))).includes('A secret'),
    )
  expect(holders()).toEqual([expect.stringContaining('.a.layer'), expect.stringContaining('.b.layer')])
  remove(path)
  await night()
  await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
  expect(holders()).toEqual([])
  await expectWhole(repository)
})

describe.each([0, 1])('when copy %d of a layer', (index) => {
  it.each([
    ['rots', (path: string) => edit(path, (bytes) => flipped(bytes, 100))],
    ['goes', remove],
  ])('%s, nothing is lost and the next night leaves it behind', async (_, harm) => {
    const { at, A, repository, night, layers } = await withManySessions()
    harm(layers().sort()[index])
    expect(codesOf(await verify({ paths: [repository] }))).toEqual(['damaged-snapshot'])
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
    expect(codesOf(await night({ keepLast: 1 }))).toEqual(['damaged-snapshot'])
    await expectWhole(repository)
  })
})

it('finds a pack or a snapshot that another valid one has overwritten', async () => {
  const { A, repository, night, sessions } = await withManySessions()
  await work(A, sessions[0].id)
  await night()
  const [small, large] = packsIn(repository).sort((a, b) => fs.statSync(a).size - fs.statSync(b).size)
  fs.copyFileSync(large, small)
  expect((await verify({ paths: [repository] })).problems).toMatchObject([
    { code: 'damaged-pack', message: expect.stringContaining(sessions[0].id) },
  ])
  fs.copyFileSync(...(snapshotFilesIn(repository) as [string, string]))
  expect(codesOf(await verify({ paths: [repository] }))).toEqual(['damaged-snapshot'])
})

describe.skipIf(process.platform === 'win32' || lacks('zstd', 'jq'))('the recipe in docs/format.md', () => {
  const section = fs.readFileSync('docs/format.md', 'utf8').split('### Getting a log back')[1].split('\n## ')[0]
  const recipe = [...section.matchAll(/```sh\n(.*?)```/gs)].map(([, script]) => script).join('')

  it('gets a log back from layers, a merged pack and an ordinary one', async () => {
    const { at, A, repository, night, sessions } = await withManySessions()
    const [{ id, path }] = sessions
    for (let count = 0; count < 17; count++) {
      await work(A, id)
      await night({ keepLast: 2 })
    }
    expect(packsIn(repository).map((pack) => pack.includes('merged'))).toEqual([false, false, true])
    const file = relative(A, path)
    const cwd = dirname(dirname(packsIn(repository)[0]))
    const listed = execFileSync('sh', ['-ec', recipe], { cwd, env: { ...process.env, out: at(), file } })
    expect(listed.toString().split('\n')).toContain(file)
    expect(fs.readFileSync(at('recovered'))).toEqual(fs.readFileSync(path))
  })
})
