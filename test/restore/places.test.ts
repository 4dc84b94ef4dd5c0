// Sessions whose folder is gone, absent, linked or not the one that was asked for.
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { beforeEach, describe, expect, it, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { backup, doctor, exportSessions, listSessions, move, restore, undo } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { editJson, folder, remove, tree } from '../support/files.js'
import { needs } from '../support/platform.js'
import { changeDirectory, event, inStep } from '../support/histories.js'
import {
  actionOf,
  append,
  carry,
  codesOf,
  exportAll,
  expectHealthy,
  linesOf,
  logOf,
  logsOf,
  registryOf,
  reheader,
  twoMachines,
  work,
  workspaceAt,
} from '../support/roots.js'

const cwdOf = async (root: string, id: string) => (await linesOf(logOf(root, id)))[0].cwd

async function exportOne(root: string, id: string) {
  const output = `${root}-one.dshpack`
  await exportSessions({ root, selection: { ids: [id] }, output, overwrite: true })
  return output
}

describe('a project folder that is gone from both machines', () => {
  async function gone() {
    const machines = await twoMachines()
    remove(machines.project)
    await machines.builder.session({ cwd: machines.at('gone too'), mark: 'archived' })
    remove(machines.at('gone too'))
    return { ...machines, source: await exportAll(machines.builder.save()) }
  }

  it('is asked for, unless all its sessions are archived', async () => {
    const { at, source, B, project, plain, child } = await gone()
    const chooseFolder = vi.fn(async () => at('now'))
    expect(codesOf(await restore({ source, root: B, chooseFolder }))).toEqual([])
    expect(chooseFolder.mock.calls).toEqual([[project, [], true]])
    expect([await cwdOf(B, plain.id), await cwdOf(B, child.id)]).toEqual([at('now'), at('now')])
  })

  it('is otherwise named with its sessions and the move that mends them', async () => {
    const { at, source, B, project, plain } = await gone()
    const { status, stderr } = cli(['restore', source, '--root', B])
    expect(status).toBe(3)
    expect(stderr).toMatch(new RegExp(`${plain.id}[^]*dsh-pack move .*my project. NEW`))
    await move({ root: B, from: project, to: folder(at('now')) })
    expect(codesOf(await doctor({ root: B }))).toEqual([])
  })

  it.each([false, true])('is given by a second restore, in every generation (with new turns: %s)', async (isAhead) => {
    const { at, source, A, B, project, plain } = await gone()
    await restore({ source, root: B })
    for (const root of [A, B]) await reheader(root, logOf(root, plain.id), { version: 4 })
    if (isAhead) await work(A, plain.id)
    const before = tree(B)
    const result = await carry(A, B, { map: [{ from: project, to: folder(at('now')) }] })
    expect(actionOf(result, plain.id)).toBe(isAhead ? 'advance' : 'move')
    expect([await cwdOf(B, plain.id), logsOf(B, plain.id).length]).toEqual([at('now'), 2])
    expect(workspaceAt(B, at('now')).sessionIds).toEqual([plain.id])
    expect(codesOf(await doctor({ root: B }))).toEqual([])
    await undo({ root: B })
    expect(tree(B)).toEqual(before)
  })
})

it('gives a session with no folder the one that --to names, whether it is new or here already', async () => {
  const { at, builder, A, B, project } = await twoMachines()
  const { id } = await builder.session({ title: 'Nowhere' })
  const source = await exportOne(builder.save(), id)
  await expect(restore({ source, root: B, to: at('typo') })).rejects.toMatchObject({ code: 'unmapped' })
  expect((await restore({ source, root: B, dryRun: true })).notes).toEqual([expect.stringContaining(`move ${id} --to`)])
  for (const root of [A, B]) {
    await restore({ source, root, to: project })
    expect([await cwdOf(root, id), workspaceAt(root, project).sessionIds[0]]).toEqual([project, id])
    await expectHealthy(root)
  }
})

it('says which flags had no effect', async () => {
  const { at, A, B, id } = await inStep()
  const source = await exportOne(A, id)
  const { change, notes } = await restore({ source, root: B, to: folder(at('other')) })
  expect([change, notes]).toEqual([null, [expect.stringContaining(`move ${id} --to`)]])
  expect((await restore({ source, root: B, to: at('b', 'my project') })).notes).toEqual([])
  expect((await restore({ source, root: B, mkdir: true })).notes).toEqual([expect.stringContaining('--mkdir')])
})

describe('move --to', () => {
  it('takes the chosen sessions with their subagents, and leaves their neighbours', async () => {
    const { at, builder, A, project, chinese, plain, child } = await twoMachines()
    const neighbour = await builder.session({ cwd: project, title: 'Stays' })
    const nowhere = await builder.session({ title: 'Nowhere' })
    builder.save()
    await append(await reheader(A, plain.path, { version: 4 }), changeDirectory(folder(at('a', 'my project', 'src'))))
    const before = tree(A)
    expect(cli(['move', plain.id, nowhere.id, '--to', chinese, '--root', A]).status).toBe(0)
    for (const { id } of [plain, child, nowhere]) expect(await cwdOf(A, id)).toBe(chinese)
    expect((await linesOf(logOf(A, plain.id))).at(-1).data.cwd).toBe(chinese)
    expect(workspaceAt(A, project).sessionIds).toEqual([neighbour.id])
    expect((await doctor({ root: A })).findings).toEqual([])
    expect((await move({ root: A, selection: { title: 'login' }, to: chinese })).change).toBeNull()
    await undo({ root: A })
    expect(tree(A)).toEqual(before)
  })

  it('needs a folder or a selection, and not both', async () => {
    const { A, project, chinese } = await twoMachines()
    for (const what of [{}, { from: project, selection: { title: 'login' } }])
      await expect(move({ root: A, to: chinese, ...what })).rejects.toMatchObject({ code: 'usage' })
    await expect(move({ root: A, to: chinese, selection: { title: 'none' } })).rejects.toMatchObject({
      code: 'no-match',
    })
  })
})

it('sends a new session to its own project, whatever one moved neighbour suggests', async () => {
  const { at, builder, A, B, project, plain } = await twoMachines()
  await carry(A, B)
  await move({ root: B, selection: { ids: [plain.id] }, to: folder(at('other')) })
  remove(join(B, 'storages'))
  const { id } = await builder.session({ cwd: project })
  await carry(builder.save(), B)
  expect(await cwdOf(B, id)).toBe(project)
})

it('brings back the titles and marks that a rebuilt registry lost, and keeps a title given since', async () => {
  const { A, project, chinese, plain, archived } = await twoMachines()
  const path = join(A, 'storages/workspace.json')
  editJson(path, ({ tables }) => Object.values(tables.workspaces).forEach((each) => (each.title = '我的 title')))
  const source = await exportAll(A)
  put(path, '')
  await doctor({ root: A, fix: true })
  editJson(
    path,
    ({ tables }) => (Object.values(tables.workspaces).find((each) => each.path === chinese).title = 'Since'),
  )
  const before = tree(A)
  await restore({ source, root: A })
  expect([project, chinese].map((each) => workspaceAt(A, each).title)).toEqual(['我的 title', 'Since'])
  expect(registryOf(A).global).toMatchObject({ pinnedSessionIds: [plain.id], archivedSessionIds: [archived.id] })
  await undo({ root: A })
  expect(tree(A)).toEqual(before)
})

describe('a linked folder in sessions/', () => {
  beforeEach((test) => needs(test, 'links'))

  it.each(['project', 'session'])(
    'is backed up and merged into, and doctor says that DSH hides it: a %s',
    async (kind) => {
      const { at, A, B, plain } = await twoMachines()
      const source = await exportAll(A)
      await work(A, plain.id)
      const [link, bytes] = [
        kind === 'session' ? dirname(plain.path) : dirname(dirname(plain.path)),
        fs.readFileSync(plain.path),
      ]
      fs.renameSync(link, at('disk'))
      fs.symlinkSync(at('disk'), link, 'junction')
      expect((await doctor({ root: A, fix: true })).findings).toMatchObject([{ code: 'linked-folder' }])
      expect(actionOf(await restore({ source, root: A }), plain.id)).toBe('keep')
      await backup({ root: A, repository: at('backup') })
      await restore({ source: at('backup'), root: B })
      expect(fs.readFileSync(logOf(B, plain.id))).toEqual(bytes)

      remove(at('disk'))
      expect(await doctor({ root: A, fix: true })).toMatchObject({
        change: null,
        findings: [{ code: 'linked-folder' }],
      })
      expect(codesOf(await backup({ root: A, repository: at('first backup') }))).toEqual(['linked-folder'])
      folder(at('disk'))
      expect(codesOf(await restore({ source, root: A }))).toEqual(['linked-folder'])
    },
  )

  it('adds nothing if it leads to another project folder, here or in another home', async () => {
    const { A, B, toB, plain } = await twoMachines()
    await carry(A, B, toB)
    fs.symlinkSync(dirname(dirname(logOf(B, plain.id))), join(A, 'sessions', 'other home'), 'junction')
    fs.symlinkSync(dirname(dirname(plain.path)), join(A, 'sessions', '--old-name--'), 'junction')
    await expectHealthy(A)
    expect((await listSessions({ root: A })).sessions).toHaveLength(4)
  })
})

describe('an agent preset', () => {
  const declaration = "- insert:\n    - name: '@deepseek-ai/dsh-agent-preset'\n      config:\n        id: reviewer\n"

  it('that is missing is named by restore and doctor, until a patch or a plugin declares it', async () => {
    const { A, B, plain } = await twoMachines({ cache: 'files' })
    await reheader(A, plain.path, { agentPreset: 'reviewer' })
    expect((await carry(A, B)).notes).toEqual([expect.stringContaining('"reviewer"')])
    folder(join(B, '.agent-presets/reviewer'))
    expect((await doctor({ root: B })).findings).toMatchObject([
      { code: 'missing-preset', session: plain.id, fix: expect.stringContaining('.agent-presets') },
    ])

    put(join(A, 'cordis.patch.yml'), declaration)
    put(join(B, 'profiles/web/package.json'), '{"dependencies":{"@local/x":"1"}}')
    put(join(B, 'profiles/web/node_modules/@local/x/package.json'), '{"dsh":{"bundle":{"patch":"./p.yml"}}}')
    put(join(B, 'profiles/web/node_modules/@local/x/p.yml'), declaration)
    for (const root of [A, B]) await expectHealthy(root)
  })

  it('is the one that the log chose last, and in 0.1 a folder', async () => {
    const { A, plain, pictured } = await twoMachines({ cache: 'aggregate' })
    await append(
      await reheader(A, plain.path, { agentPreset: 'gone' }),
      event('agent-preset/selected', { agentPreset: 'minimal' }),
    )
    await work(A, pictured.id, event('agent-preset/selected', { agentPreset: 'reviewer' }))
    expect((await doctor({ root: A, deep: true })).findings).toMatchObject([
      { code: 'missing-preset', session: pictured.id },
    ])
    folder(join(A, '.agent-presets/reviewer'))
    await expectHealthy(A)
  })
})
