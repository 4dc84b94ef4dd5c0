import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import { describe, expect, it, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { backup, exportSessions, installSchedule, listHistory, restore, undo } from '../../src/index.js'
import { gitRemoteOf, plainRemote } from '../../src/jobs/sync/git-remote.js'
import { msg } from '../../src/messages/message.js'
import { SYNC_LEDGER } from '../../src/sources/source.js'
import { PackError } from '../../src/system/errors.js'
import { cli, cliSignalledAt, wasKilled } from '../support/cli.js'
import { edit, editJson, filesIn, flipped, folder, remove, scratch, tree } from '../support/files.js'
import { rename } from '../support/histories.js'
import { packsIn, withhold } from '../support/repositories.js'
import { aTurn, codesOf, expectHealthy, expectStartable, logOf, opening } from '../support/roots.js'
import { forgetState, type Machine, machines, twoInStep } from './machines.js'

// test/real-dsh/sync.test.ts has a DSH that really runs.
const dsh = vi.hoisted(() => ({ runsOn: '' }))
vi.mock('../../src/dsh/runtime/running.js', () => ({
  refuseRunningDsh: async (root: string) => {
    if (root === dsh.runsOn) throw new PackError('dsh-running', msg('dsh.running-here', { root }))
  },
}))

async function inTurn(...order: Machine[]) {
  for (const machine of order) expect((await machine.sync()).problems).toEqual([])
}

it('gives a new machine everything, needs no argument afterwards, and then writes nothing', async () => {
  const { at, a, b, id } = await machines()
  const dry = await b.join({ dryRun: true })
  expect([dry.sessions.length, fs.existsSync(b.root)]).toEqual([4, false])
  expect(await b.join()).toMatchObject({ problems: [], machines: ['a'], change: 1, backup: { sessions: 4 } })
  await b.work(id)
  await inTurn(b, a, b)
  expect(await a.view()).toEqual(await b.view())
  expect(await a.turnsOf(id)).toHaveLength(3)
  await expectHealthy(b.root)

  const before = tree(at(), { history: true })
  for (const machine of [a, b]) expect(await machine.sync()).toMatchObject({ change: null, backup: null, notes: [] })
  expect(tree(at(), { history: true })).toEqual(before)
  expect(cli(['sync', '--root', b.root])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Nothing new from a'),
  })
})

it('keeps both branches with no alarm, and can be undone and done again', async () => {
  const { a, b, id } = await twoInStep()
  await a.work(id)
  await b.work(id)
  const branches = [await a.turnsOf(id), await b.turnsOf(id)].sort()
  await inTurn(a)
  const before = tree(b.root)
  await inTurn(b)
  const after = await b.view()
  await undo({ root: b.root })
  expect(tree(b.root)).toEqual(before)
  await inTurn(b, a, b)
  expect([await a.view(), await b.view()]).toEqual([after, after])
  const logins = Object.values(after).filter(({ title }) => title?.startsWith('Login'))
  expect(logins.map(({ turns }) => turns).sort()).toEqual(branches)
})

it('forks once when a turn that was sent half done goes on there, and another starts here', async () => {
  const { a, b, id } = await twoInStep()
  let frames: string[] = []
  await a.work(id, (transcript) => (frames = transcript.turn({ scale: 0.02 })).slice(0, 1))
  await inTurn(a, b)
  await b.work(id, (transcript) => [
    transcript.event('step/end', { turn: 3, step: 1 }),
    transcript.event('turn/end', { turn: 3, reason: { kind: 'interrupted' } }),
    ...aTurn(transcript),
  ])
  await inTurn(b)
  const branches = [await a.turnsOf(id), await b.turnsOf(id)]
  const [reply, closing] = frames
    .slice(1)
    .join('')
    .split(/(?=\{"type":"step\/end")/)
  for (const text of [reply, closing]) {
    await a.work(id, () => [text])
    await inTurn(a, b, a)
  }
  const view = await a.view()
  expect([await b.view(), view[id].turns]).toEqual([view, branches[0]])
  const logins = Object.values(view).filter(({ title }) => title?.startsWith('Login'))
  expect(logins.map(({ turns }) => turns).sort()).toEqual(branches)
})

describe('tidying', () => {
  it('travels, and so does its reversal, though a third machine still has the old state', async () => {
    const { a, b, c, id, old } = await twoInStep()
    await c.join()
    a.mark(id, 'pinned')
    a.mark(old, null)
    a.nameWorkspace('app', 'The app')
    await inTurn(a, b)
    expect(await b.view()).toMatchObject({ [id]: { mark: 'pinned', workspace: 'The app' }, [old]: { mark: null } })
    a.mark(id, null)
    a.nameWorkspace('app', 'app')
    await inTurn(a, b, c, a)
    for (const machine of [a, b, c])
      expect(await machine.view()).toMatchObject({ [id]: { mark: null, workspace: 'app' }, [old]: { mark: null } })
  })

  it('takes the title that knew of the other, though its clock is years behind', async () => {
    const { a, b, id } = await twoInStep()
    await b.work(id, opening)
    await a.work(id, rename('First'))
    await inTurn(a, b)
    await b.work(id, (transcript) => rename('Second')(Object.assign(transcript, { time: 1000 })))
    await a.work(id, opening)
    await inTurn(b, a, b)
    for (const machine of [a, b]) expect((await machine.view())[id].title).toBe('Second')
  })

  it('keeps a title that lies past damage, when the other machine has gone on', async () => {
    const { a, b, id } = await twoInStep()
    await a.work(id)
    await b.work(id, rename('Mine'))
    edit(logOf(b.root, id), (bytes) => flipped(bytes, frameEnds(bytes)[2]))
    await a.sync()
    await b.sync()
    await a.sync()
    for (const machine of [a, b]) expect((await machine.view())[id].title).toBe('Mine')
  })

  it.each(['archiver', 'worker'])('does not hide new work in the archive, if the %s syncs first', async (first) => {
    const { a, b, id } = await twoInStep()
    a.mark(id, 'archived')
    await b.work(id)
    await inTurn(...(first === 'archiver' ? [a, b, a] : [b, a, b]))
    for (const machine of [a, b]) expect((await machine.view())[id].mark).toBeNull()
  })

  it('does not take a lost registry, or pins that DSH 0.1 dropped, for the wish of the user', async () => {
    const { a, b, id, old } = await twoInStep()
    a.mark(id, 'pinned')
    a.nameWorkspace('app', 'The app')
    await inTurn(a, b)
    const before = await a.view()
    editJson(join(b.root, 'storages/workspace.json'), ({ global }) => delete global.pinnedSessionIds)
    expect((await b.sync()).change).toBeNull()
    await inTurn(a)
    remove(join(b.root, 'storages/workspace.json'))
    await b.sync()
    await inTurn(a)
    expect(await a.view()).toEqual(before)
    expect((await b.view())[old].mark).toBe('archived')
  })
})

describe('a removal', () => {
  it('travels with subagents and attachments, is not reversed by a machine that is behind, and can be undone', async () => {
    const { a, b, c, id, child, old, pictured } = await twoInStep()
    await c.join()
    await a.work(id)
    await a.remove(pictured)
    await a.remove(id)
    await inTurn(a)
    expect((await b.sync()).removed.map((each) => each.id).sort()).toEqual([id, child, pictured].sort())
    await inTurn(a, b)
    for (const machine of [a, b]) expect(Object.keys(await machine.view())).toEqual([old])
    expect(filesIn(join(b.root, 'attachments'))).toEqual([])
    await expectHealthy(b.root)

    await undo({ root: a.root })
    await inTurn(a, b, c)
    for (const machine of [b, c]) expect(await machine.view()).toEqual(await a.view())
    expect(await c.turnsOf(id)).toHaveLength(3)
  })

  it.each(['remover', 'worker'])('loses to new work, if the %s syncs first', async (first) => {
    const { a, b, id, child } = await twoInStep()
    await a.remove(id)
    await b.work(id)
    await inTurn(...(first === 'remover' ? [a, b, a] : [b, a, b]))
    expect(await a.view()).toEqual(await b.view())
    expect([(await a.turnsOf(id)).length, (await a.view())[child].parent]).toEqual([3, id])
  })

  it.each([false, true])('is not reversed by a branch that was forked before (fork removed too: %s)', async (both) => {
    const { a, b, id } = await twoInStep()
    await a.work(id, (transcript) => aTurn(Object.assign(transcript, { time: 1000 })))
    await b.work(id)
    await inTurn(b)
    const [{ fork }] = (await a.sync()).sessions
    for (const each of both ? [id, fork] : [id]) await a.remove(each)
    await inTurn(a, b, a)
    const view = await a.view()
    expect([await b.view(), id in view, fork in view]).toEqual([view, false, !both])
  })

  it('is not made of a log that vanished, which is told once and stays away', async () => {
    const { repository, a, b, pictured } = await twoInStep()
    remove(dirname(logOf(a.root, pictured)))
    const { problems } = await a.sync()
    expect(problems).toMatchObject([{ code: 'vanished', message: expect.stringMatching(/restore .* remove /) }])
    forgetState()
    await b.join()
    expect((await a.join()).problems).toEqual([])
    expect([pictured in (await a.view()), pictured in (await b.view())]).toEqual([false, true])
    await restore({ root: a.root, source: repository, origin: 'b', selection: { ids: [pictured] } })
    await inTurn(a)
    expect(await a.view()).toEqual(await b.view())
  })
})

describe('a fault elsewhere', () => {
  it('that is a late pack holds up only what needs it', async () => {
    const { repository, a, b, id, pictured } = await twoInStep()
    await a.work(pictured)
    await inTurn(a)
    const earlier = packsIn(repository)
    await a.work(id)
    await inTurn(a)
    const deliver = withhold(packsIn(repository).filter((path) => !earlier.includes(path)))
    expect(codesOf(await b.sync())).toEqual(['not-arrived'])
    expect([(await b.turnsOf(pictured)).length, (await b.turnsOf(id)).length]).toEqual([3, 2])
    deliver()
    await inTurn(b)
    expect(await b.view()).toEqual(await a.view())
  })

  it('that is a damaged log stays there, and is healed from here', async () => {
    const { a, b, c, id } = await twoInStep()
    const whole = await b.view()
    edit(logOf(a.root, id), (bytes) => flipped(bytes, 400))
    await backup({ root: a.root, repository: (await b.sync()).repository })
    await inTurn(b)
    expect((await c.join()).problems).toEqual([])
    await a.sync()
    for (const machine of [a, b, c]) expect(await machine.view()).toEqual(whole)
  })
})

it('brings everything back to a machine that was installed again', async () => {
  const { a } = await machines()
  const before = await a.view()
  remove(a.root)
  forgetState()
  expect((await a.join()).problems).toEqual([])
  expect(await a.view()).toEqual(before)
})

describe('projects', () => {
  const clone = (path: string, url: string) =>
    put(join(path, '.git/config'), `[core]\n[remote "origin"]\n\turl = ${url}\n`)

  it('are found by their git remote, whose credentials stay here, or are skipped and asked about once', async () => {
    const { a, b, id, pictured } = await machines()
    clone(join(a.home, 'app'), 'https://me:hunter2@example.com/team/App.git')
    await a.work(id)
    await inTurn(a)
    const ledger = gunzipSync(fs.readFileSync(join(a.root, SYNC_LEDGER))).toString()
    expect([ledger.includes('example.com/team/app'), ledger.includes('hunter2')]).toEqual([true, false])
    remove(a.home)
    put(
      join(b.root, 'storages/workspace.json'),
      JSON.stringify({ ...a.registry, global: { initialized: true, workspaceIds: [] }, tables: { workspaces: {} } }),
    )
    clone(folder(join(b.home, 'checkout')), 'git@example.com:team/app')
    await b.start({}, 'checkout')

    const chooseFolder = vi.fn(async () => undefined)
    const first = await b.join({ map: [], chooseFolder })
    expect(first).toMatchObject({ problems: [], unplaced: [{ from: join(a.home, '项目'), sessions: 1 }] })
    expect((await b.sessions()).find((each) => each.id === id).cwd).toBe(join(b.home, 'checkout'))
    expect(await b.sync({ chooseFolder })).toMatchObject({ unplaced: first.unplaced, change: null, backup: null })
    expect(chooseFolder).toHaveBeenCalledOnce()
    await b.sync({ map: [{ from: join(a.home, '项目'), to: join(b.home, '项目') }] })
    expect(await b.view()).toHaveProperty(pictured)
  })

  it.each([
    ['https://me:p@ss/word@GitHub.com/team/app.git/', 'github.com/team/app'],
    ['ssh://git@github.com:22/team/app', 'github.com/team/app'],
    ['git@github.com:team/app.git', 'github.com/team/app'],
    ['https://github.com/team/app?token=secret', 'github.com/team/app'],
    ['C:\\code\\app', undefined],
    ['/srv/app.git', undefined],
    ['ext::ssh -i key host app', undefined],
  ])('take the remote %s for %s', (url, plain) => expect(plainRemote(url)).toBe(plain))

  it('are known in a worktree, and beneath the top of a repository', () => {
    const at = scratch()
    clone(at('main'), 'git@example.com:team/app')
    put(at('main/.git/worktrees/w/commondir'), '../..\n')
    put(at('w/.git'), `gitdir: ${at('main/.git/worktrees/w')}\n`)
    expect(gitRemoteOf(folder(at('w', 'web')))).toBe('example.com/team/app#web')
  })
})

describe('while DSH runs', () => {
  it('sends, says what is waiting, and with `wait` takes it once DSH has quit', async () => {
    const { a, b, id, pictured } = await twoInStep()
    dsh.runsOn = b.root
    b.mark(pictured, 'pinned')
    expect(await b.sync()).toMatchObject({ problems: [], waiting: false, backup: { sessions: 4 } })
    await a.work(id)
    await inTurn(a)
    expect((await a.view())[pictured].mark).toBe('pinned')

    const before = tree(b.root)
    expect(await b.sync()).toMatchObject({ problems: [{ code: 'waiting' }], waiting: true, sessions: [{ id }] })
    expect(tree(b.root)).toEqual(before)
    const onProgress = ({ phase }) => phase.startsWith('Waiting') && setTimeout(() => (dsh.runsOn = ''), 50)
    expect(await b.sync({ wait: true, onProgress })).toMatchObject({ problems: [], waiting: false })
    expect(await b.view()).toEqual(await a.view())
  })
})

it('can be scheduled', async () => {
  const { repository, a } = await machines()
  const { command } = await installSchedule({ root: a.root, repository, sync: true, scheduler: 'cron', dryRun: true })
  expect(command[2]).toBe('sync')
  expect(cli(command.slice(2)).status).toBe(0)
})

it('puts no ledger, which names other sessions, into an archive of a snapshot with its set-up', async () => {
  const { at, a, repository, id } = await machines()
  const output = at('one.dshpack')
  await exportSessions({ from: repository, setup: true, selection: { ids: [id] }, output })
  expect(fs.readFileSync(output).includes(fs.readFileSync(join(a.root, SYNC_LEDGER)))).toBe(false)
})

it('never ages out the files beside a log that another machine removed', async () => {
  const { a, b, pictured } = await twoInStep()
  put(join(dirname(logOf(b.root, pictured)), 'notes.md'), 'only here')
  await a.remove(pictured)
  await inTurn(a, b)
  expect((await listHistory({ root: b.root })).changes[0].onlyCopyOf).toEqual([pictured])
})

it('loses nothing when it is killed, wherever that is', async () => {
  const { a, b, id, old, pictured } = await twoInStep()
  await a.work(id)
  await b.work(id)
  await a.remove(pictured)
  a.mark(old, null)
  await inTurn(a)
  const branches = [await a.turnsOf(id), await b.turnsOf(id)].sort()
  let nth = 5
  for (; wasKilled(cliSignalledAt(nth, ['sync', '--root', b.root])); nth += 30) await expectStartable(b.root)
  expect(nth).toBeGreaterThan(60)
  await inTurn(b, a)
  const view = await b.view()
  expect([await a.view(), pictured in view, view[old].mark]).toEqual([view, false, null])
  const logins = Object.values(view).filter(({ title }) => title?.startsWith('Login'))
  expect(logins.map(({ turns }) => turns).sort()).toEqual(branches)
})
