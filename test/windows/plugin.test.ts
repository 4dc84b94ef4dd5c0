import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { inspect } from '../../src/index.js'
import { Machine } from '../real-dsh/plugin/machine.js'
import { connect } from '../real-dsh/harness/client.mjs'
import { folder, scratch } from '../support/files.js'
import { packInto } from '../support/packed.js'
import { DSH_02 } from '../support/real-dsh.js'
import { onWindows, serveOnWindows, windowsPath } from './machine.js'

/** Its `root` is as Linux sees it, and its `project` as Windows does. */
class WindowsMachine extends Machine {
  constructor(root: string, project: string) {
    super(root, project)
    Object.assign(this, { project: windowsPath(project) })
  }

  override async start() {
    this.running = await serveOnWindows(this.root)
    this.client = connect(this.running.url)
  }
}

it('backs up a turn in DSH 0.2 for Windows, and takes in the work of a DSH on Linux', async () => {
  const { at, succeed } = onWindows()
  const linuxAt = scratch()
  const repository = at('备份 folder')
  const linux = new Machine(linuxAt('root'), linuxAt('项目'))
  const windows = new WindowsMachine(at('会话'), at('代码', '项目'))
  // Sync knows a project under another path by its git remote.
  for (const project of [linux.project, at('代码', '项目')])
    put(join(project, '.git', 'config'), '[remote "origin"]\n\turl = https://example.com/team/project.git\n')
  const packed = packInto(folder(linuxAt('packed')))
  await Promise.all([linux, windows].map(({ root }) => DSH_02.plugin(root, 'add', packed)))
  onTestFinished(() => linux.stop())
  await linux.start()
  await windows.start()

  await windows.sync(`"${windowsPath(repository)}"`)
  const own = await windows.newSession('on Windows')
  const isBackedUp = async () =>
    expect((await inspect({ source: repository })).sessions).toContainEqual(
      expect.objectContaining({ id: own, turns: 1 }),
    )
  await vi.waitFor(isBackedUp, { timeout: 90_000, interval: 500 })

  // From here on each sync is asked for, so that none runs beside another or is cut off by a restart.
  await windows.pack('off')
  await windows.sync()
  await linux.pack('off')
  const other = await linux.newSession('one', { type: 'file', name: '笔记.txt', data: btoa('notes') })
  await linux.call('session.rename', { sessionId: other, title: '第一' })
  await linux.call('workspace.pinSession', { sessionId: other })
  await linux.sync(repository)
  await windows.sync()
  expect((await windows.list())[other]).toEqual({ title: '第一', workspace: '项目', mark: 'pinned' })

  await linux.turn(other, 'two')
  await linux.sync()
  await windows.sync()
  await windows.turn(other, 'three')
  await windows.sync()

  // It is open on Windows now, where DSH holds its lease.
  await linux.restart()
  await linux.sync()
  await linux.turn(other, 'four')
  await linux.sync()
  expect(await windows.sync()).toContain('The changes arrive at the next start')
  await windows.restart()
  await windows.sync()
  expect(await windows.prompts(other)).toEqual(['one', 'two', 'three', 'four'])
  await windows.stop()
  expect(succeed('doctor', '--deep', '--root', windows.root).findings).toEqual([])
})
