import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { doctor } from '../../src/index.js'
import { cli } from '../support/cli.js'
import { folder, remove, scratch } from '../support/files.js'
import { DSH_01, DSH_02 } from '../support/real-dsh.js'
import { bodyOf, logsOf } from '../support/roots.js'

const { projects, copyTo, idOf } = DSH_01.recorded()
const SHOWN = { kind: 'child', mode: 'one-shot' }

async function subagentsOf(url: string, { call } = DSH_02) {
  return (await call(url, 'subagent.list', { parentSessionId: idOf('parent') })).entries
}

it('carries sessions from a home of DSH 0.1 to other paths in a home of 0.2', async () => {
  const at = scratch()
  const [oldHome, newHome] = [copyTo(at('old-home')), at('new-home')]
  const [project, chinese] = [folder(at('新 place', 'my project')), folder(at('新 place', '项目'))]
  const before = await DSH_02.serve(newHome)
  const { workspace } = await DSH_02.call(before.url, 'workspace.create', { path: project })
  const { sessionId: native } = await DSH_02.call(before.url, 'session.create', { workspaceId: workspace.workspaceId })
  await DSH_02.pwdOf(before.url, native)
  await before.stop()

  expect(cli(['export', '--all', '-o', at('all.dshpack'), '--root', oldHome]).status).toBe(0)
  const map = `${projects()}=${at('新 place')}`
  expect(cli(['restore', at('all.dshpack'), '--map', map, '--root', newHome]).status).toBe(0)

  const after = await DSH_02.serve(newHome)
  const { workspaces, sessions } = await DSH_02.dsh('inspect', after.url)
  expect(workspaces.map(({ path }) => path).sort()).toEqual([project, chinese])
  const expected = ['plain', 'fork', 'parent', 'image', 'archived'].flatMap((kind) => [
    { kind, name: 'my project', cwd: project },
    { kind, name: '项目', cwd: chinese },
  ])
  for (const { kind, name, cwd } of expected) {
    const id = idOf(kind, name)
    expect(sessions.find((session) => session.id === id)).toMatchObject({
      title: `${kind} in ${name}`,
      workspace: cwd,
      archived: kind === 'archived',
      attachments: kind === 'image' ? 1 : 0,
    })
    if (kind !== 'archived') expect(await DSH_02.pwdOf(after.url, id)).toBe(cwd)
    // 0.2 writes its own generation beside the log that came, which stays as it was.
    expect(bodyOf(fs.readFileSync(logsOf(newHome, id)[0]))).toEqual(bodyOf(fs.readFileSync(logsOf(oldHome, id)[0])))
  }
  expect(await DSH_02.pwdOf(after.url, native)).toBe(project)
  await after.stop()

  // 0.2 refuses every subagent as 0.1 wrote it, so these open only because restore mended them.
  const restarted = await DSH_02.serve(newHome)
  expect(Object.keys(await DSH_02.sessionsInDsh(restarted.url))).toHaveLength(expected.length + 3)
  expect(await subagentsOf(restarted.url)).toMatchObject([SHOWN])
})

it('shows a subagent under a parent that 0.2 upgraded before the subagent was mended', async () => {
  const root = copyTo(scratch()('home'))
  remove(join(root, '.credentials.yaml'))
  const before = await DSH_02.serve(root)
  await DSH_02.pwdOf(before.url, idOf('parent'))
  expect(await subagentsOf(before.url)).toMatchObject([{ kind: 'diagnostic' }])
  await before.stop()

  const { repaired, findings } = await doctor({ root, fix: true })
  expect(repaired.map(({ code }) => code)).toEqual(expect.arrayContaining(['refused-upgrade', 'hidden-subagent']))
  expect(findings).toEqual([])
  const after = await DSH_02.serve(root)
  expect(await subagentsOf(after.url)).toMatchObject([SHOWN])
  await DSH_02.pwdOf(after.url, idOf('parent'))
})

it('mends ahead of an upgrade, and 0.1 goes on as before', async () => {
  const root = copyTo(scratch()('home'))
  expect((await doctor({ root, fix: true, upgrade: true })).repaired).toHaveLength(2)
  const old = await DSH_01.serve(root)
  expect(await subagentsOf(old.url, DSH_01)).toMatchObject([SHOWN])
  await DSH_01.pwdOf(old.url, idOf('parent'))
  await old.stop()

  remove(join(root, '.credentials.yaml'))
  const upgraded = await DSH_02.serve(root)
  await DSH_02.sessionsInDsh(upgraded.url)
  await DSH_02.pwdOf(upgraded.url, idOf('parent'))
  expect(await subagentsOf(upgraded.url)).toMatchObject([SHOWN])
})
