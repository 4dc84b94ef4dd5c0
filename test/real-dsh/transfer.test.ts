import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { cli, cliJson, cliSignalledAt, until } from '../support/cli.js'
import { copy, folder, scratch, tree } from '../support/files.js'
import { DSHS } from '../support/real-dsh.js'
import { actionOf, bodyOf, expectHealthy, exportAll, linesOf, logOf, logsOf, work } from '../support/roots.js'

/** How many changes to files a command makes, found by killing it ever later. `reset` puts the root back before each try. */
function countChanges(args: string[], reset: () => unknown) {
  let [killedAt, survivedAt] = [0, 1024]
  while (survivedAt - killedAt > 1) {
    const nth = Math.floor((killedAt + survivedAt) / 2)
    reset()
    if (cliSignalledAt(nth, args).signal) killedAt = nth
    else survivedAt = nth
  }
  return killedAt
}

describe.each(DSHS)('DSH $version', ({ version, dsh, pwdOf, recorded, serve, sessionsInDsh }) => {
  const { projects, copyTo, idOf, sessionCount } = recorded()

  async function restoredOnB() {
    const at = scratch()
    const [A, B] = [copyTo(at('root-a')), at('root-b')]
    const carry = async (from: string, to: string, ...flags: string[]) =>
      cliJson(['restore', await exportAll(from), '--root', to, ...flags])
    expect((await carry(A, B, '--map', `${projects()}=${at('新 place')}`, '--mkdir')).status).toBe(0)
    return { at, A, B, carry }
  }

  it('takes chosen sessions to other paths, where DSH lists, opens and resumes them', async () => {
    const at = scratch()
    const [A, B] = [copyTo(at('root-a')), at('root-b')]
    const [plain, parent, image, archived] = [
      idOf('plain'),
      idOf('parent'),
      idOf('image', '项目'),
      idOf('archived', '项目'),
    ]
    expect(cli(['export', plain, parent, image, archived, '-o', at('x.dshpack'), '--root', A]).status).toBe(0)
    expect(cli(['verify', at('x.dshpack'), '--deep']).status).toBe(0)
    expect(
      cli(['restore', at('x.dshpack'), '--root', B, '--map', `${projects()}=${at('新 place')}`, '--mkdir']).status,
    ).toBe(0)

    const sessions = await sessionsInDsh(B)
    const [project, chinese] = [at('新 place', 'my project'), at('新 place', '项目')]
    expect(sessions).toMatchObject({
      [plain]: { title: 'plain in my project', workspace: project },
      [parent]: { title: 'parent in my project', workspace: project },
      [image]: { title: 'image in 项目', workspace: chinese, attachments: 1 },
      [archived]: { workspace: chinese, archived: true },
    })
    expect(Object.values(sessions).filter(({ origin }) => origin)).toMatchObject([
      { parent, cwd: project, events: expect.any(Number) },
    ])
    expect(Object.keys(sessions)).toHaveLength(5)
    // A subagent of 0.1 also gets a mended copy, beside its own log.
    for (const id of Object.keys(sessions))
      expect(bodyOf(fs.readFileSync(logsOf(B, id)[0]))).toEqual(bodyOf(fs.readFileSync(logOf(A, id))))
    expect([await pwdOf(B, plain), await pwdOf(B, image)]).toEqual([project, chinese])
    await expectHealthy(B)
  })

  it('opens a large legacy log that was written as on Windows, in a root that has its own sessions', async () => {
    const at = scratch()
    const builder = new RootBuilder(at('windows'), { cache: 'both' })
    const session = { id: 'session-windows', cwd: 'C:\\Users\\you\\my project', title: 'From Windows' }
    await builder.session({ ...session, size: 21e6 })
    // 0.1 must pass over a newer generation. 0.2 would read that one, and not the large log.
    if (version === '0.1') await builder.session({ ...session, version: 4 })
    const { bytes } = cli(['export', '--all', '-o', '-', '--root', builder.save()])
    const cwd = join(projects(), 'my project')
    expect(cli(['restore', '-', '--root', copyTo(at('root-b')), '--to', cwd], { input: bytes }).status).toBe(0)
    expect(await sessionsInDsh(at('root-b'))).toMatchObject({
      [session.id]: { title: session.title, workspace: cwd },
      [idOf('plain')]: { workspace: cwd },
    })
  })

  it('goes back and forth without losing a turn', async () => {
    const { at, A, B, carry } = await restoredOnB()
    const id = idOf('plain')
    const outcome = (result) => [result.status, actionOf(result, id)]
    await dsh('open', B, id)
    await pwdOf(A, id)
    expect(outcome(await carry(A, B))).toEqual([0, 'advance'])
    expect(await pwdOf(B, id)).toBe(at('新 place', 'my project'))
    expect(outcome(await carry(B, A))).toEqual([0, 'advance'])

    expect(await pwdOf(A, id)).toBe(join(projects(), 'my project'))
    await pwdOf(B, id)
    const before = tree(B)
    expect([outcome(await carry(A, B)), tree(B)]).toEqual([[3, 'conflict'], before])
    expect(outcome(await carry(A, B, '--on-conflict', 'replace'))).toEqual([0, 'replace'])
    expect((await sessionsInDsh(B))[id].events).toBe((await sessionsInDsh(A))[id].events)
    expect([
      cli(['undo', '--root', B]).status,
      tree(at('root-b', 'sessions'))[logOf(B, id).slice(at('root-b', 'sessions').length + 1)],
    ]).toEqual([0, before[logOf(B, id).slice(B.length + 1)]])
    await sessionsInDsh(B)
  })

  it('advances past the closers that DSH adds to a turn that was exported half done, and reads a kept rename', async () => {
    const { A, B, carry } = await restoredOnB()
    const id = idOf('plain')
    const turn = dsh('prompt', A, id, '[run sleep 6]')
    await until(async () => (await linesOf(logOf(A, id))).some(({ data }) => data?.arguments?.includes('sleep 6')))
    await carry(A, B)
    await dsh('open', B, id)
    const lastEnd = (await linesOf(logOf(B, id))).findLast(({ type }) => type === 'turn/end')
    expect(lastEnd.data.reason).toEqual({ kind: 'interrupted' })
    await work(B, id, (transcript) => [transcript.title('Renamed on B')])
    await turn
    expect(await carry(A, B)).toMatchObject({
      status: 0,
      sessions: expect.arrayContaining([expect.objectContaining({ id, action: 'advance' })]),
    })
    expect([(await sessionsInDsh(B))[id].title, await pwdOf(B, id)]).toEqual([
      'Renamed on B',
      expect.stringContaining('my project'),
    ])
  })

  it('moves a project, and undoes that after DSH has opened a session', async () => {
    const at = scratch()
    const [A, id] = [copyTo(at('root-a')), idOf('plain')]
    expect(cli(['move', join(projects(), 'my project'), folder(at('renamed')), '--root', A]).status).toBe(0)
    expect((await sessionsInDsh(A))[id]).toMatchObject({ title: 'plain in my project', workspace: at('renamed') })
    await dsh('open', A, id)
    expect(cli(['undo', '--root', A]).status).toBe(0)
    expect((await sessionsInDsh(A))[id]).toMatchObject({
      title: 'plain in my project',
      workspace: join(projects(), 'my project'),
    })
  })

  it.each(['restore', 'move', 'undo'])('starts after %s is killed, and the next run completes', async (command) => {
    const { at, A, B } = await restoredOnB()
    const moveArgs = ['move', at('新 place'), at('moved'), '--mkdir']
    const args = {
      restore: ['restore', `${A}.dshpack`, '--map', `${projects()}=${at('新 place')}`],
      move: moveArgs,
      undo: ['undo'],
    }[command]
    if (command !== 'move') cli([...(command === 'undo' ? moveArgs : ['undo']), '--root', B])
    copy(B, at('start'))
    const reset = () => copy(at('start'), B)
    const changes = countChanges([...args, '--root', B], reset)
    for (const share of [0.25, 0.6, 0.75, 0.9]) {
      reset()
      expect(cliSignalledAt(Math.ceil(changes * share), [...args, '--root', B]).signal).toBe('SIGKILL')
      await sessionsInDsh(B)
      expect(cli([...args, '--root', B]).status).toBe(0)
      const sessions = await sessionsInDsh(B)
      expect([Object.keys(sessions).length, sessions[idOf('plain')]]).toMatchObject([
        sessionCount(),
        { title: 'plain in my project', workspace: at(command === 'move' ? 'moved' : '新 place', 'my project') },
      ])
    }
  })

  it('is blocked by a DSH on the same root, and only by that', async () => {
    const at = scratch()
    const [A, archive] = [copyTo(at('root-a')), await exportAll(copyTo(at('source')))]
    const { pid } = await serve(A)
    const before = tree(A, { history: true })
    fs.symlinkSync(A, at('alias'))
    for (const args of [['restore', archive], ['move', projects(), at()], ['undo'], ['doctor', '--fix']])
      expect(cli([...args, '--root', at('alias')])).toMatchObject({
        status: 4,
        stderr: expect.stringContaining(`process ${pid}`),
      })
    expect(tree(A, { history: true })).toEqual(before)
    expect([
      cli(['restore', archive, '--root', at('root-b')]).status,
      cli(['restore', archive, '--root', A, '--force']).status,
    ]).toEqual([0, 0])
  })

  it('backs up while DSH is writing, into snapshots that it opens and resumes', async () => {
    const at = scratch()
    const [A, id] = [copyTo(at('root-a')), idOf('plain')]
    const { url } = await serve(A)
    // 0.2 writes nothing during a reply, so it takes several turns to keep a log growing.
    async function talk() {
      for (let turn = 0; turn < 6; turn++) await dsh('prompt', url, id, '[ramble 1.5]')
    }
    let isTalking = true
    const talking = talk().finally(() => (isTalking = false))
    const nights = []
    await until(() => nights.push(cliJson(['backup', at('repo'), '--root', A])) && !isTalking)
    await talking

    const growing = nights.filter(({ added }) => added > 0)
    expect([growing.length > 5, nights.filter(({ status }) => status !== 0)]).toEqual([true, []])
    for (const { snapshot } of [growing[1], growing[growing.length >> 1], growing.at(-1)]) {
      const { status, error } = cliJson(['restore', at('repo'), '--snapshot', snapshot, '--root', at(snapshot)])
      expect([status, error]).toEqual([0, undefined])
      await sessionsInDsh(at(snapshot))
      expect(await pwdOf(at(snapshot), id)).toBe(join(projects(), 'my project'))
    }
  })
})
