// DSH 0.2 for Windows judges what the command line does to each kind of session.
import fs from 'node:fs'
import { join, win32 } from 'node:path'
import { expect, it } from 'vitest'
import { restore } from '../../src/index.js'
import { folder, scratch, tree } from '../support/files.js'
import { DSH_02 } from '../support/real-dsh.js'
import { exportAll } from '../support/roots.js'
import { onWindows, recordOnWindows, serveOnWindows, turn, windowsPath } from './machine.js'

type Recorded = { kind: string; id: string }[]

/** Every recorded session, and the subagent, must be listed as it was and open. Each then resumes in `project`. */
async function expectUsable(url: string, recorded: Recorded, project: string) {
  const listed = await DSH_02.sessionsInDsh(url)
  const subagents = Object.values<{ origin?: string }>(listed).filter(({ origin }) => origin === 'subagent')
  expect(subagents).toMatchObject([{ cwd: project }])
  expect(Object.keys(listed)).toHaveLength(recorded.length + 1)
  for (const { kind, id } of recorded) {
    expect(listed[id]).toMatchObject({
      title: `${kind} in 项目`,
      cwd: project,
      workspace: project,
      archived: kind === 'archived',
      pinned: kind === 'file',
      attachments: kind === 'image' ? 1 : 0,
    })
    if (kind === 'archived') continue
    const below = (project.startsWith('/') ? join : win32.join)(project, 'sub')
    const reply = await turn(url, id, 'Where now? [cd ]')
    expect(reply).toBe(`Tool said: ${kind === 'moved' ? below : project}`)
  }
}

async function expectUsableOnWindows(root: string, recorded: Recorded, project: string) {
  const { url, stop } = await serveOnWindows(root)
  await expectUsable(url, recorded, windowsPath(project))
  await stop()
}

it('carries sessions from Linux to Windows, and their new turns back', async () => {
  const { at, succeed } = onWindows()
  const linuxAt = scratch()
  const [linuxRoot, root, project] = [linuxAt('root'), at('会话'), at('我的 代码', '项目')]
  const recorded = await DSH_02.dsh('record', linuxRoot, linuxAt('项目'))
  folder(join(project, 'sub'))

  const archive = await exportAll(linuxRoot, at('来.dshpack'))
  succeed('restore', archive, '--root', root, '--map', `${linuxAt('项目')}=${windowsPath(project)}`)
  await expectUsableOnWindows(root, recorded, project)
  expect(succeed('doctor', '--deep', '--root', root).findings).toEqual([])

  succeed('export', '--all', '-o', at('回.dshpack'), '--root', root)
  const { sessions, problems } = await restore({ source: at('回.dshpack'), root: linuxRoot })
  expect(problems).toEqual([])
  expect(sessions.filter(({ action }) => action === 'advance')).toHaveLength(recorded.length - 1)
  await expectUsable((await DSH_02.serve(linuxRoot)).url, recorded, linuxAt('项目'))
})

it('backs up, restores, moves, removes and undoes what DSH for Windows wrote', async () => {
  const { at, succeed } = onWindows()
  const [root, other, repository] = [at('会话'), at('另一个'), at('备份')]
  const [project, renamed] = [at('代码', '项目'), at('代码', '新 项目')]
  const recorded = recordOnWindows(root, project)
  expect(succeed('doctor', '--deep', '--root', root).findings).toEqual([])

  succeed('backup', repository, '--root', root)
  succeed('restore', repository, '--root', other)
  await expectUsableOnWindows(other, recorded, project)

  const before = tree(root)
  const parent = recorded.find(({ kind }) => kind === 'parent')
  succeed('remove', parent.id, '--root', root)
  expect(succeed('list', '--root', root).sessions.map(({ id }) => id)).not.toContain(parent.id)
  succeed('undo', '--root', root)
  expect(tree(root)).toEqual(before)

  fs.renameSync(project, renamed)
  succeed('move', project, renamed, '--root', root)
  await expectUsableOnWindows(root, recorded, renamed)
  expect(succeed('doctor', '--deep', '--root', root).findings).toEqual([])
})
