// DSH 0.2 judges what sync makes of two machines, and is the DSH that runs meanwhile.
import { expect, it } from 'vitest'
import { sync } from '../../src/index.js'
import { folder, scratch } from '../support/files.js'
import { DSH_02 } from '../support/real-dsh.js'
import { codesOf, registryOf } from '../support/roots.js'

const { call, dsh, pwdOf, serve, sessionsInDsh } = DSH_02

async function say(url: string, id: string, text: string) {
  expect((await dsh('prompt', url, id, text)).reason).toEqual({ kind: 'completed' })
}

async function subagentsOf(url: string, parentSessionId: string) {
  return (await call(url, 'subagent.list', { parentSessionId })).entries.map(({ id }) => id)
}

it('lists, titles and resumes both branches of a conflict on both machines, each with its own subagent', async () => {
  const at = scratch()
  const [A, B, repository, id] = [at('root-a'), at('root-b'), at('repo'), 'session-one']
  const projects = { [A]: folder(at('a', '项目')), [B]: folder(at('b', 'work')) }

  const onA = await serve(A)
  const { workspace } = await call(onA.url, 'workspace.create', { path: projects[A] })
  await call(onA.url, 'session.create', { workspaceId: workspace.workspaceId, sessionId: id })
  await say(onA.url, id, 'first')
  await call(onA.url, 'session.rename', { sessionId: id, title: 'Login' })
  await call(onA.url, 'workspace.pinSession', { sessionId: id })
  expect(await sync({ root: A, repository })).toMatchObject({ problems: [], waiting: false })
  await sync({ root: B, repository, map: [{ from: projects[A], to: projects[B] }] })
  expect(registryOf(B).global.pinnedSessionIds).toEqual([id])

  await say(onA.url, id, 'on a [delegate Count to three]')
  await call(onA.url, 'workspace.unpinSession', { sessionId: id })
  await call(onA.url, 'workspace.rename', { workspaceId: workspace.workspaceId, title: 'The app' })
  const onB = await serve(B)
  await say(onB.url, id, 'on b [delegate Count to four]')
  const children = [...(await subagentsOf(onA.url, id)), ...(await subagentsOf(onB.url, id))]
  await onB.stop()
  await sync({ root: B })

  expect(codesOf(await sync({ root: A }))).toEqual(['waiting'])
  const waiting = sync({ root: A, wait: true })
  await onA.stop()
  const { sessions, problems } = await waiting
  const { fork } = sessions.find((each) => each.id === id)
  expect([problems, (await sync({ root: B })).problems]).toEqual([[], []])

  for (const root of [A, B]) {
    const { url, stop } = await serve(root)
    const listed = { workspace: projects[root], pinned: false }
    expect(await sessionsInDsh(url)).toMatchObject({
      [id]: { title: 'Login', ...listed },
      [fork]: { title: expect.stringMatching(/^Login \(.+\)$/), ...listed },
      [children[0]]: { parent: id },
      [children[1]]: { parent: fork },
    })
    expect([await subagentsOf(url, id), await subagentsOf(url, fork)]).toEqual([[children[0]], [children[1]]])
    expect((await call(url, 'workspace.list')).items).toMatchObject([{ title: 'The app' }])
    for (const each of [id, fork]) expect(await pwdOf(url, each)).toBe(projects[root])
    await stop()
  }
})
