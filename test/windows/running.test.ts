// Wine's PowerShell lists no process, so this is how the command line finds DSH where PowerShell is blocked.
import fs from 'node:fs'
import { expect, it, vi } from 'vitest'
import { folder } from '../support/files.js'
import { DSH_02 } from '../support/real-dsh.js'
import { linesOf, logOf } from '../support/roots.js'
import { onWindows, serveOnWindows, turn, windowsPath } from './machine.js'

const ID = 'session-one'

const turnsIn = async (root: string) => (await linesOf(logOf(root, ID))).filter(({ type }) => type === 'turn/end')

it('reads and backs up beside DSH 0.2, and refuses every change until it quits', async () => {
  const { at, pack, succeed } = onWindows()
  const [root, repository, project] = [at('会话'), at('备份'), folder(at('项目'))]
  const { url, pid, stop } = await serveOnWindows(root)
  // The harness is a Node that started earlier, and must not be named in DSH's place.
  const blocked = { status: 4, error: { code: 'dsh-running', message: expect.stringContaining(`process ${pid} `) } }
  expect(pack('doctor', '--fix', '--root', root)).toMatchObject(blocked)

  await DSH_02.call(url, 'session.create', { cwd: windowsPath(project), sessionId: ID })
  await turn(url, ID, '你好')
  await vi.waitFor(async () => expect(await turnsIn(root)).toHaveLength(1), { timeout: 60_000 })
  expect(succeed('list', '--root', root).sessions).toMatchObject([{ id: ID }])
  succeed('export', '--all', '-o', at('开着.dshpack'), '--root', root)
  succeed('backup', repository, '--root', root)
  succeed('sync', at('共享'), '--root', root)
  expect(succeed('inspect', at('共享')).sessions).toMatchObject([{ id: ID, turns: 1 }])
  const changes = [['restore', at('开着.dshpack')], ['move', project, folder(at('别处'))], ['remove', ID], ['undo']]
  for (const change of changes) expect(pack(...change, '--root', root), change[0]).toMatchObject(blocked)
  await turn(url, ID, 'Still here')
  await stop()

  succeed('restore', repository, '--root', at('另一个'))
  expect(await turnsIn(at('另一个'))).toHaveLength(1)
  const bytes = fs.readFileSync(logOf(at('另一个'), ID))
  expect(fs.readFileSync(logOf(root, ID)).subarray(0, bytes.length)).toEqual(bytes)
})
