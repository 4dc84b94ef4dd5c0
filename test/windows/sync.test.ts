import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { sync } from '../../src/index.js'
import { folder, scratch } from '../support/files.js'
import { DSHS } from '../support/real-dsh.js'
import { onWindows, serveOnWindows, turn, windowsPath } from './machine.js'

const ID = 'session-one'

it.for(DSHS)('syncs a conflict with Linux, and DSH $version resumes both branches on each system', async (dsh) => {
  const windows = onWindows()
  const linuxAt = scratch()
  const [linuxRoot, windowsRoot, repository] = [linuxAt('root'), windows.at('会话'), windows.at('共享')]
  const [linuxProject, windowsProject] = [folder(linuxAt('项目')), windowsPath(folder(windows.at('代码', '项目')))]
  const syncLinux = async () =>
    expect((await sync({ root: linuxRoot, repository, origin: 'linux' })).problems).toEqual([])

  const first = await dsh.serve(linuxRoot)
  const { workspace } = await dsh.call(first.url, 'workspace.create', { path: linuxProject })
  await dsh.call(first.url, 'session.create', { workspaceId: workspace.workspaceId, sessionId: ID })
  await turn(first.url, ID, 'First')
  await dsh.call(first.url, 'session.rename', { sessionId: ID, title: '登录' })
  // DSH writes the titles of its list every five seconds.
  await sleep(5500)
  await first.stop()
  await syncLinux()
  windows.succeed('sync', repository, '--root', windowsRoot, '--map', `${linuxProject}=${windowsProject}`)
  await dsh.pwdOf(linuxRoot, ID)
  const second = await serveOnWindows(windowsRoot, dsh.version)
  await turn(second.url, ID, 'On Windows')
  await second.stop()
  windows.succeed('sync', '--root', windowsRoot)
  await syncLinux()
  windows.succeed('sync', '--root', windowsRoot)

  const [onLinux, onWine] = [await dsh.serve(linuxRoot), await serveOnWindows(windowsRoot, dsh.version)]
  const listed = await dsh.sessionsInDsh(onLinux.url)
  const fork = Object.keys(listed).find((each) => each !== ID)
  const branches = (cwd: string) => ({
    [ID]: { title: '登录', cwd, workspace: cwd },
    [fork]: { title: expect.stringMatching(/^登录 \(.+\)$/), cwd, workspace: cwd },
  })
  expect(listed).toMatchObject(branches(linuxProject))
  expect(await dsh.sessionsInDsh(onWine.url)).toMatchObject(branches(windowsProject))
  for (const id of [ID, fork]) {
    expect(await dsh.pwdOf(onLinux.url, id)).toBe(linuxProject)
    await turn(onWine.url, id, 'Again')
  }
})
