import fs from 'node:fs'
import { join, sep } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { put, RootBuilder } from '../../fixtures/root-builder.js'
import { Random } from '../../src/jobs/bench/random.js'
import { registryFaults } from '../../src/dsh/storage/registry.js'
import { exportSessions, listSessions, restore } from '../../src/index.js'
import { editJson, filesIn, folder, isWindows, readJson, remove, scratch, tree } from '../support/files.js'
import { needs } from '../support/platform.js'
import {
  actionOf,
  bodyOf,
  carry,
  codesOf,
  expectHealthy,
  exportAll,
  IMAGE,
  linesOf,
  logOf,
  logsOf,
  recordOf,
  registryOf,
  reheader,
  twoMachines,
  workspaceAt,
} from '../support/roots.js'

const FOREIGN = isWindows ? '/srv/demo' : 'D:\\demo'

describe('restoring new sessions', () => {
  it('gets the header, the registry, the cache and the attachments right together', async () => {
    const { at, A, B, toB, plain, child, pictured, archived } = await twoMachines()
    expect((await carry(A, B, toB)).problems).toEqual([])
    const cwd = at('b', 'my project')

    for (const { id, path } of [plain, child, pictured])
      expect(bodyOf(fs.readFileSync(logOf(B, id)))).toEqual(bodyOf(fs.readFileSync(path)))
    expect(JSON.stringify((await linesOf(logOf(B, child.id)))[0])).toBe(
      JSON.stringify({ ...child.transcript.header, cwd }),
    )
    expect(workspaceAt(B, cwd)).toMatchObject({ title: 'my project', sessionIds: [plain.id] })
    expect(workspaceAt(B, at('b', '项目')).sessionIds).toEqual([archived.id, pictured.id])
    expect(registryOf(B).global).toMatchObject({
      initialized: true,
      archivedSessionIds: [archived.id],
      pinnedSessionIds: [plain.id],
    })
    expect(recordOf(B, plain.id)).toMatchObject({ identity: { cwd }, rows: { title: { val: 'Fix the login' } } })
    expect(Object.keys(recordOf(B, plain.id).rows).sort()).toEqual([
      'sessionListMetadata',
      'sessionStats',
      'title',
      'tokenUsage',
    ])
    expect(readJson(at('root-b', `storages/session_projcache/sessions/${plain.id}.json`))).toEqual({
      version: 7,
      record: recordOf(B, plain.id),
    })
    expect(filesIn(at('root-b', 'attachments')).map((path) => fs.readFileSync(path))).toEqual([IMAGE])
    await expectHealthy(B)
  })

  it('makes everything private, and follows links to other places', async (test) => {
    needs(test, 'file modes', 'links')
    const { at, A, B, toB, plain } = await twoMachines()
    folder(B)
    fs.symlinkSync(folder(at('other disk')), at('root-b', 'sessions'))
    fs.symlinkSync(folder(at('real')), at('b'))
    await carry(A, B, toB)
    const mode = (path: string) => fs.statSync(path).mode & 0o777
    expect(
      [
        logOf(B, plain.id),
        at('root-b', 'storages'),
        at('root-b', 'storages/workspace.json'),
        filesIn(at('root-b', 'attachments'))[0],
      ].map(mode),
    ).toEqual([0o600, 0o700, 0o600, 0o400])
    expect(filesIn(at('other disk'))).toHaveLength(4)
    expect(workspaceAt(B, at('real', 'my project')).sessionIds).toEqual([plain.id])
  })

  it('restores a root written as on Windows, with a v4 and a large legacy log side by side', async () => {
    const at = scratch()
    const builder = new RootBuilder(at('root-a'), { cache: 'both' })
    const session = { id: 'session-big', cwd: 'C:\\Users\\you\\my project', title: '大' }
    const sources = [
      await builder.session({ ...session, size: 21e6 }),
      await builder.session({ ...session, version: 4, file: { name: '笔记.txt', bytes: IMAGE } }),
    ]
    await carry(builder.save(), at('root-b'), { to: folder(at('here')) + sep })

    for (const [index, path] of logsOf(at('root-b'), session.id).entries())
      expect(bodyOf(fs.readFileSync(path)).equals(bodyOf(fs.readFileSync(sources[index].path)))).toBe(true)
    expect((await listSessions({ root: at('root-b') })).sessions).toMatchObject([
      { cwd: at('here'), title: '大', generations: [0, 4] },
    ])
    expect(tree(at('root-b', 'attachments'))).toEqual(tree(at('root-a', 'attachments')))
  })

  it.each(['aggregate', 'files', 'both'] as const)('writes the cache as the target keeps it: %s', async (cache) => {
    const { at, A, B, toB, plain } = await twoMachines({ cache: 'files' })
    const local = new RootBuilder(B, { seed: 9, cache })
    await local.session({ cwd: folder(at('own')), title: 'Own' })
    await carry(A, local.save(), toB)
    const has = (path: string) => fs.existsSync(at('root-b', 'storages', path))
    expect([
      has('session_projcache.json'),
      has('session_projcache'),
      has(`session_projcache/sessions/${plain.id}.json`),
    ]).toEqual([cache !== 'files', cache !== 'aggregate', cache !== 'aggregate'])
    await expectHealthy(B)
  })

  it('takes titles from the logs, and leaves DSH to group a root that it has not initialized', async () => {
    const { at, A, B, toB, plain } = await twoMachines()
    editJson(
      at('root-a', 'storages/session_projcache.json'),
      ({ tables }) => (tables.sessions[plain.id].rows.title.val = 'Before the rename'),
    )
    await new RootBuilder(B, { seed: 9 }).session({ cwd: folder(at('own')) })
    await carry(A, B, toB)
    expect([recordOf(B, plain.id).rows.title.val, registryOf(B).global.initialized]).toEqual(['Fix the login', false])
  })

  it.each([
    ['workspace.json', (file) => (Object.values<{ title: string }>(file.tables.workspaces)[0].title = 'Renamed')],
    ['session_projcache.json', (file) => (file.tables.sessions = {})],
  ])('does not undo a write to %s that came while it was asking for a folder', async (name, write) => {
    const at = scratch()
    const [there, here] = [new RootBuilder(at('root-a')), new RootBuilder(at('root-b'), { seed: 9 })]
    await there.session({ cwd: FOREIGN })
    await here.session({ cwd: folder(at('own')) })
    let written
    const chooseFolder = async () => {
      editJson(at('root-b', 'storages', name), write)
      written = tree(here.root)
      return folder(at('chosen'))
    }
    await expect(carry(there.save(), here.save(), { chooseFolder })).rejects.toMatchObject({ code: 'root-changed' })
    expect(tree(here.root)).toEqual(written)
  })

  it.each([
    ['one of three was moved here', ['project', 'project', 'other'], 'project'],
    ['the only one was moved here', ['other'], 'project'],
    ['two are in a folder of another name', ['other', 'other'], 'other'],
    ['the only one is in a folder of the same name', ['elsewhere/project'], 'elsewhere/project'],
  ])('places a new session by those of its folder that are here, when %s', async (_, places, expected) => {
    const at = scratch()
    const [builder, B] = [new RootBuilder(at('root-a')), at('root-b')]
    const cwd = folder(at('project'))
    for (const place of places) {
      const known = await builder.session({ cwd })
      const child = await builder.session({ cwd, parent: known.id })
      for (const { path } of [known, child]) await reheader(B, path, { cwd: folder(at(place)) })
    }
    const { id } = await builder.session({ cwd })
    await carry(builder.save(), B)
    expect((await linesOf(logOf(B, id)))[0].cwd).toBe(at(expected))
  })

  it('refuses, with the cause and no change, a root that it cannot merge into', async () => {
    const { at, A, B, toB } = await twoMachines()
    put(at('root-b', 'storages/workspace.json'), '{"unit":')
    await expect(carry(A, B, toB)).rejects.toMatchObject({
      code: 'bad-storage',
      message: expect.stringContaining('workspace.json'),
    })
    expect(Object.keys(tree(B, { history: true }))).toEqual(['storages/workspace.json'])
  })

  it('writes nothing in a dry run', async () => {
    const { at, A, B, toB } = await twoMachines()
    expect((await carry(A, B, { ...toB, dryRun: true })).sessions.map(({ action }) => action)).toEqual(
      Array(4).fill('add'),
    )
    expect([B, at('b')].map(fs.existsSync)).toEqual([false, false])
  })
})

describe('finding folders', () => {
  async function exportedFromElsewhere() {
    const machines = await twoMachines()
    const source = await exportAll(machines.A)
    remove(machines.at('a'))
    return { ...machines, source }
  }

  it('fails before any write, with the flag to give for each', async () => {
    const { at, source, B, project, chinese } = await exportedFromElsewhere()
    const error = await restore({ source, root: B, map: [{ from: chinese, to: at('absent') }] }).catch((cause) => cause)
    expect(error.code).toBe('unmapped')
    expect(error.hint.find((line) => line.startsWith(project))).toContain('--map')
    expect(error.hint.find((line) => line.startsWith(chinese))).toContain('--mkdir')
    expect(fs.existsSync(B)).toBe(false)
    await expect(restore({ source, root: B, to: at() })).rejects.toMatchObject({ code: 'usage' })
  })

  it("needs a mapping for a root that is all another system's", async () => {
    const at = scratch()
    await new RootBuilder(at('root-a')).session({ cwd: FOREIGN })
    await expect(carry(at('root-a'), at('root-b'), { keepPaths: true })).rejects.toMatchObject({ code: 'unmapped' })
  })

  it('keeps paths that do not exist yet when asked', async () => {
    const { source, B, project, plain } = await exportedFromElsewhere()
    await restore({ source, root: B, keepPaths: true })
    expect([fs.readFileSync(logOf(B, plain.id)), fs.existsSync(project)]).toEqual([fs.readFileSync(plain.path), false])
  })

  it('prefers the local path of the same workspace to the same path', async () => {
    const { at, builder, A, B, toB, project, plain } = await twoMachines()
    await carry(A, B, toB)
    const later = await builder.session({ cwd: project })
    await exportSessions({ root: builder.save(), selection: { ids: [later.id] }, output: at('later') })
    await restore({ source: at('later'), root: B })
    expect(workspaceAt(B, at('b', 'my project')).sessionIds).toEqual([later.id, plain.id])
  })

  it("finds the same place under this user's home", async () => {
    const { at, A, B } = await twoMachines()
    const setHome = (path: string) => ['HOME', 'USERPROFILE'].forEach((name) => vi.stubEnv(name, path))
    onTestFinished(() => void vi.unstubAllEnvs())
    setHome(at('a'))
    const source = await exportAll(A)
    fs.renameSync(at('a'), at('new home'))
    setHome(at('new home'))
    expect(new Set((await restore({ source, root: B })).sessions.map(({ to }) => to))).toEqual(
      new Set([at('new home', 'my project'), at('new home', '项目')]),
    )
  })

  it('is not held up by folders that were already gone', async () => {
    const { at, builder, B, toB } = await twoMachines()
    const [gone, foreign, nowhere] = [
      await builder.session({ cwd: at('gone') }),
      await builder.session({ cwd: FOREIGN }),
      await builder.session(),
    ]
    const result = await carry(builder.save(), B, toB)
    expect([gone, foreign, nowhere].map(({ id }) => actionOf(result, id))).toEqual(['add', 'skip', 'add'])
    expect([codesOf(result), (await linesOf(logOf(B, gone.id)))[0].cwd]).toEqual([
      ['skipped', 'missing-folder'],
      at('gone'),
    ])
  })
})

it('merges random pairs of roots into a valid registry, losing nothing, and twice as once', async () => {
  for (let seed = 1; seed <= 30; seed++) {
    const [at, random] = [scratch(), new Random(seed)]
    const folders = ['p', 'q', 'r', 's'].map((name) => folder(at(name)))
    const makeRoot = async (name: string) => {
      // Equal seeds give the two roots the same session and workspace ids, for other paths.
      const builder = new RootBuilder(at(name), { seed: random.between(1, 2) })
      for (let left = random.between(1, 5); left > 0; left--)
        await builder.session({
          cwd: random.pick(folders),
          listed: random.next() < 0.8,
          mark: random.pick(['archived', 'pinned', undefined]),
          scale: 0.001,
        })
      return builder.save()
    }
    const [A, B] = [await makeRoot('root-a'), await makeRoot('root-b')]
    editJson(join(B, 'storages/workspace.json'), (registry) => {
      for (const level of [registry, registry.global, registry.tables, ...Object.values(registry.tables.workspaces)])
        level.future = { seed }
    })
    const before = registryOf(B)
    const map = folders.filter(() => random.next() < 0.5).map((from) => ({ from, to: random.pick(folders) }))
    await carry(A, B, { map })

    const after = registryOf(B)
    expect(registryFaults(after)).toEqual([])
    expect([after.future, after.global.future, after.tables.future]).toEqual(Array(3).fill({ seed }))
    for (const key of ['workspaceIds', 'archivedSessionIds', 'pinnedSessionIds'])
      expect(after.global[key] ?? []).toEqual(expect.arrayContaining(before.global[key] ?? []))
    expect(after.global.archivedSessionIds.filter((id) => after.global.pinnedSessionIds?.includes(id))).toEqual([])
    for (const [id, { sessionIds, ...record }] of Object.entries(before.tables.workspaces)) {
      expect(after.tables.workspaces[id]).toMatchObject(record)
      expect(after.tables.workspaces[id].sessionIds.filter((session) => sessionIds.includes(session))).toEqual(
        sessionIds,
      )
    }
    const once = tree(B, { history: true })
    await carry(A, B, { map })
    expect(tree(B, { history: true })).toEqual(once)
  }
})
