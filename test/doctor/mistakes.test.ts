// Homes that people, git and other tools have had their hands on.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { doctor, listSessions, restore, undo } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { copy, edit, editJson, flipped, folder, remove, tree } from '../support/files.js'
import { aTurn, append, expectHealthy, exportAll, registryOf, twoMachines, workspaceAt } from '../support/roots.js'

it('unlists nothing while sessions/ is empty', async () => {
  const { A } = await twoMachines()
  remove(join(A, 'sessions'))
  folder(join(A, 'sessions'))
  const before = tree(A)
  expect((await doctor({ root: A, fix: true })).findings).toMatchObject([{ code: 'no-sessions-folder' }])
  expect(tree(A)).toEqual(before)
})

it('names the likely root when it is given one too high or too low', async () => {
  const { at, A, plain } = await twoMachines()
  const home = copy(A, join(folder(at('user')), '.dsh'))
  const source = await exportAll(A)
  const mistakes = [
    [at('user'), home],
    [join(A, 'sessions'), A],
    [join(A, 'storages'), A],
    [dirname(plain.path), A],
  ]
  for (const [root, likely] of mistakes)
    for (const job of [doctor, listSessions, ({ root }) => restore({ root, source })])
      await expect(job({ root })).rejects.toMatchObject({
        code: 'no-root',
        message: expect.stringContaining(`but ${likely} is`),
      })
  expect((await listSessions({ root: folder(at('user', 'empty')) })).sessions).toEqual([])
})

it('says of a repaired finding only what is left to do', async () => {
  const { A, plain, archived } = await twoMachines()
  remove(plain.path)
  fs.renameSync(dirname(archived.path), `${dirname(archived.path)}.bak`)
  expect(cli(['doctor', '--fix', '--dry-run', '--root', A]).stdout).toContain('--fix moves it')
  const { stdout } = cli(['doctor', '--fix', '--root', A])
  expect(stdout).toContain(`restore SOURCE ${plain.id}`)
  expect(stdout).not.toContain('--fix')
})

it.each([
  ['', '\n'],
  ['||||||| base\n"ignored"\n', '\r\n'],
])("keeps both sides' titles and marks after a git conflict (%j, %j)", async (base, newline) => {
  const { A, project, pictured, archived } = await twoMachines()
  const path = join(A, 'storages/workspace.json')
  editJson(path, ({ tables }) => Object.values(tables.workspaces).forEach((each) => (each.title = '我的 title')))
  const conflict = (theirs: string) => `<<<<<<< HEAD\n$&${base}=======\n${theirs}\n>>>>>>> main\n`
  edit(path, (bytes) =>
    String(bytes)
      .replace(new RegExp(` *"${archived.id}"\n`), conflict(`"${pictured.id}"`))
      .replace(/ *"title".*\n/, conflict('"title": "Theirs",'))
      .replaceAll('\n', newline),
  )
  await doctor({ root: A, fix: true })
  expect(registryOf(A).global.archivedSessionIds).toEqual([archived.id, pictured.id])
  expect(workspaceAt(A, project).title).toBe('我的 title')
  await expectHealthy(A)
})

it.each(['little', 'big'])('keeps every title and mark of a registry in %s-endian UTF-16', async (order) => {
  const { A } = await twoMachines()
  const before = registryOf(A)
  edit(join(A, 'storages/workspace.json'), (bytes) => {
    const wide = Buffer.from(`\ufeff${bytes}`, 'utf16le')
    return order === 'big' ? wide.swap16() : wide
  })
  await doctor({ root: A, fix: true })
  expect(registryOf(A)).toEqual(before)
})

it("mends an emptied log from the longest whole copy beside it that is this session's, and leaves the copies", async () => {
  const { A, plain, pictured } = await twoMachines()
  fs.copyFileSync(plain.path, `${plain.path}.old`)
  await append(plain.path, aTurn)
  const whole = fs.readFileSync(plain.path)
  put(`${plain.path}.bak`, whole)
  await append(plain.path, aTurn)
  put(`${plain.path}.damaged`, flipped(fs.readFileSync(plain.path), -9))
  fs.copyFileSync(pictured.path, `${plain.path}.other`)
  put(plain.path, '')
  const broken = tree(A)
  await doctor({ root: A, fix: true })
  expect([fs.readFileSync(plain.path), Object.keys(tree(A))]).toEqual([whole, Object.keys(broken)])
  await undo({ root: A })
  expect(tree(A)).toEqual(broken)
})
