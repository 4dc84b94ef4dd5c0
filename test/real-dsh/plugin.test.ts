import fs from 'node:fs'
import { join } from 'node:path'
import { afterAll, beforeAll, describe, expect, it, vi } from 'vitest'
import {
  backup,
  doctor,
  inspect,
  listHistory,
  listSnapshots,
  removeSessions,
  scheduleStatus,
  sync,
  undo,
  verify,
} from '../../src/index.js'
import { makeScratch, remove } from '../support/files.js'
import { packInto } from '../support/packed.js'
import { DSH_01, DSH_02 } from '../support/real-dsh.js'
import { Machine } from './plugin/machine.js'

const base = makeScratch()
const repository = join(base, '备份 folder')
const [a, b] = ['a', 'b'].map((name) => new Machine(join(base, name), join(base, '项目')))
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 500 })
const snapshotCount = async () => (await listSnapshots({ repository })).snapshots.length
let packed = ''

beforeAll(async () => {
  packed = packInto(base)
  await Promise.all([a, b].map(({ root }) => DSH_02.plugin(root, 'add', packed)))
  await Promise.all([a.start(), b.start()])
})
afterAll(async () => {
  await Promise.all([a.stop(), b.stop()])
  remove(base)
})

// The tests follow one another, since each start of DSH is slow.
describe('the plugin in DSH 0.2', () => {
  let first = ''
  let second = ''

  it('does nothing until it is given a repository, and then backs up each turn', async () => {
    first = await a.newSession('one')
    expect((await a.pack()).text).toContain('Nothing is backed up yet')
    expect(fs.existsSync(join(a.root, '.dsh-pack'))).toBe(false)
    expect(await a.sync(`"${repository}"`)).toContain(`Every turn is backed up to ${repository}`)

    const before = await snapshotCount()
    second = await a.newSession('two [delegate count]', { type: 'file', name: '笔记.txt', data: btoa('notes') })
    await vi.waitFor(async () => expect(await snapshotCount()).toBeGreaterThan(before), {
      timeout: 30_000,
      interval: 500,
    })
    await eventually(async () => {
      const { sessions } = await inspect({ source: repository })
      expect(sessions.find(({ id }) => id === second)?.turns).toBeGreaterThan(0)
    })
  })

  it('lets the command line back up while it syncs', async () => {
    await a.turn(first, 'three')
    let isSyncing = true
    const syncing = a.pack('sync').finally(() => (isSyncing = false))
    while (isSyncing) expect((await backup({ root: a.root, repository })).problems).toEqual([])
    await syncing
    await a.sync()
    expect((await verify({ paths: [repository], deep: true })).problems).toEqual([])
  })

  it('backs up what DSH has yet to write, in any open session', async () => {
    for (let round = 0; round < 8; round++) {
      await a.call('session.rename', { sessionId: first, title: `title ${round}` })
      await a.sync()
      const { sessions } = await inspect({ source: repository })
      expect(sessions.find(({ id }) => id === first)?.title).toBe(`title ${round}`)
    }
  })

  it('lists new sessions at once, with their titles, marks and workspace', async () => {
    await a.call('session.rename', { sessionId: first, title: '第一' })
    await a.call('workspace.pinSession', { sessionId: second })
    await a.call('workspace.rename', { ...(await a.call('workspace.list')).items[0], title: 'Named' })
    await a.sync()
    expect(await b.sync(repository)).toContain('3 sessions new or changed')
    expect(await b.list()).toEqual(await a.list())
    expect((await b.list())[first]).toEqual({ title: '第一', workspace: 'Named', mark: null })
    expect(await b.call('probe.announced')).toContain(`added ${first}`)
  })

  it('brings turns to a session that was not opened, and lets one that was wait for the next start', async () => {
    await a.turn(first, 'four')
    await a.call('workspace.archiveSession', { sessionId: second })
    await a.sync()
    await b.sync()
    expect((await b.list())[second].mark).toBe('archived')
    await b.turn(first, 'five')
    expect(await b.prompts(first)).toEqual(['one', 'three', 'four', 'five'])
    await b.sync()

    expect(await a.sync()).toContain('The changes arrive at the next start')
    expect(await a.prompts(first)).not.toContain('five')
    await a.restart()
    await eventually(async () => expect(await a.prompts(first)).toContain('five'))
    await eventually(async () => expect((await a.pack()).text).not.toContain('next start'))
  })

  it('takes a removal, which can be undone once DSH has quit', async () => {
    const before = await a.list()
    await b.stop()
    await removeSessions({ root: b.root, selection: { ids: [second] } })
    await sync({ root: b.root })
    await a.sync()
    expect(Object.keys(await a.list())).toEqual([first])
    expect(await a.call('probe.announced')).toContain(`removed ${second}`)
    await a.pack('off')
    await a.stop()

    expect((await listHistory({ root: a.root })).changes[0]).toMatchObject({ kind: 'sync', undoable: true })
    await undo({ root: a.root })
    await undo({ root: a.root })
    await a.start()
    expect(await a.list()).toEqual(before)
    expect(await a.prompts(first)).toEqual(['one', 'three', 'four'])
    expect((await a.pack('on')).text).toContain('Every turn is backed up')
    await a.sync()
  })

  it('exports a session, restores it elsewhere, and leaves an open one alone', async () => {
    const id = await a.newSession('exported')
    expect((await a.pack('export one.dshpack', id)).text).toContain(join(a.project, 'one.dshpack'))
    await a.turn(id, 'later')
    await a.pack('export two.dshpack', id)

    const c = new Machine(join(base, 'c'), join(base, 'elsewhere'))
    await DSH_02.plugin(c.root, 'add', packed)
    await c.start()
    try {
      const restored = await c.pack(`restore ${join(a.project, 'one.dshpack')} --here`)
      expect(restored.text).toContain('1 session was added or changed')
      expect((await c.call('workspace.list')).items).toMatchObject([
        { path: c.project, sessionIds: expect.arrayContaining([id]) },
      ])
      await c.call('session.models', { sessionId: id })
      expect((await c.pack(`restore ${join(a.project, 'two.dshpack')}`)).text).toContain('1 session is open in DSH')
      await c.turn(id, 'mine')
      await c.restart()
      expect(await c.prompts(id)).toEqual(['exported', 'mine'])
      expect(await c.pack('restore nowhere.dshpack')).toMatchObject({ kind: 'error' })
      expect((await c.pack('doctor')).text).toContain('checked')
    } finally {
      await c.stop()
    }
    expect((await doctor({ root: c.root, deep: true })).problems).toEqual([])
  })

  it('shows a failure in DSH and on the command line, until it has passed', async () => {
    // A run that was under way would make the folder again, as it could not on a disk that is really gone.
    await a.pack('off')
    await a.sync()
    fs.renameSync(repository, `${repository} unplugged`)
    await a.pack('on')
    await a.turn(first, 'six')
    await eventually(async () => expect((await a.pack()).text).toContain('The backup has been failing since'))
    await eventually(async () =>
      expect((await scheduleStatus({ root: a.root })).problems).toMatchObject([{ code: 'plugin-failed' }]),
    )
    expect(fs.existsSync(repository)).toBe(false)
    const body = JSON.stringify({ action: 'state', language: 'zh' })
    expect((await fetch(new URL('/api/dsh-pack', a.running.web), { method: 'POST', body })).status).toBe(401)
    const panel = await a.fetchSignedIn('/api/dsh-pack', { method: 'POST', body })
    expect(await panel.json()).toMatchObject({ repository, alarm: expect.stringContaining('无法备份') })
    expect(await (await a.fetchSignedIn('/')).text()).toContain('dsh-pack')

    await a.call('probe.setLanguage', { language: 'zh' })
    expect((await a.pack()).text).toContain('一直失败')
    await a.call('probe.setLanguage', { language: 'en' })
    fs.renameSync(`${repository} unplugged`, repository)
    await a.sync()
    expect((await scheduleStatus({ root: a.root })).problems).toEqual([])
  })

  it('leaves every session readable when it is removed', async () => {
    await a.stop()
    await DSH_02.plugin(a.root, 'remove', 'dsh-pack')
    expect(await DSH_02.sessionsInDsh(a.root)).toHaveProperty(first)
    expect((await doctor({ root: a.root, deep: true })).problems).toEqual([])
  })
})

it('does nothing in DSH 0.1, which starts and works as before', async () => {
  const old = new Machine(join(base, 'old'), a.project)
  await DSH_01.plugin(old.root, 'add', packed)
  const { url } = await DSH_01.serve(old.root)
  const { workspace } = await DSH_01.call(url, 'workspace.create', { path: old.project })
  const { sessionId } = await DSH_01.call(url, 'session.create', { workspaceId: workspace.workspaceId })
  expect(await DSH_01.pwdOf(url, sessionId)).toBe(old.project)
  expect(fs.existsSync(join(old.root, '.dsh-pack'))).toBe(false)
})
