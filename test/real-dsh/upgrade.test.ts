import fs from 'node:fs'
import { expect, it } from 'vitest'
import { cli } from '../support/cli.js'
import { folder, scratch } from '../support/files.js'
import { DSH_01, DSH_02 } from '../support/real-dsh.js'
import { bodyOf, logsOf } from '../support/roots.js'

const { projects, copyTo, idOf } = DSH_01.recorded()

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

  // 0.2 refuses every subagent that 0.1 wrote, for its descriptor's version, and restore does not mend that yet.
  // They arrive and are listed, and they are the only sessions that do not open.
  const restarted = await DSH_02.dsh('inspect', newHome)
  const refused = { origin: 'subagent', error: expect.stringContaining('descriptor') }
  expect(restarted.sessions.filter(({ error }) => error)).toMatchObject([refused, refused])
  expect(restarted.sessions).toHaveLength(expected.length + 3)
})
