// The built command line on the Windows build of Node, on paths that are not ASCII.
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { restore, verify } from '../../src/index.js'
import { filesIn, tree } from '../support/files.js'
import { actionOf, bodyOf, exportAll, expectHealthy, linesOf, logOf, twoMachines, work } from '../support/roots.js'
import { LAUNCHER, onWindows, windowsPath } from './machine.js'

/** Sessions from Linux, restored to a root on Windows. */
async function arrivedOn(windows: ReturnType<typeof onWindows>) {
  const linux = await twoMachines()
  const root = windows.at('会话')
  const archive = await exportAll(linux.A, windows.at('来.dshpack'))
  const mapping = `${linux.at('a')}=${windowsPath(windows.at('代码'))}`
  windows.succeed('restore', archive, '--root', root, '--map', mapping, '--mkdir')
  return { ...linux, root }
}

it('carries sessions from Linux to Windows, and a new turn back', async () => {
  const windows = onWindows()
  const { A, root, chinese, pictured } = await arrivedOn(windows)
  expect((await linesOf(logOf(root, pictured.id)))[0].cwd).toBe(windowsPath(windows.at('代码', '项目')))
  expect(windows.succeed('doctor', '--deep', '--root', root).findings).toEqual([])

  await work(root, pictured.id)
  windows.succeed('export', '--all', '-o', windows.at('回.dshpack'), '--root', root)
  const result = await restore({ source: windows.at('回.dshpack'), root: A })
  expect([actionOf(result, pictured.id), result.problems]).toEqual(['advance', []])
  expect((await linesOf(pictured.path))[0].cwd).toBe(chinese)
  expect(bodyOf(fs.readFileSync(pictured.path))).toEqual(bodyOf(fs.readFileSync(logOf(root, pictured.id))))
  await expectHealthy(A)
})

it('does not load the zstd addon, which sometimes aborts the process as it exits', async () => {
  const windows = onWindows()
  const { root } = await arrivedOn(windows)
  const spy = windows.at('spy.cjs')
  fs.writeFileSync(spy, 'process.dlopen = () => process.exit(99)')
  const statusOf = (...args: string[]) => windows.run('-r', windowsPath(spy), ...args).status
  expect(statusOf('-e', "require('C:/quick/node_modules/@mongodb-js/zstd')")).toBe(99)
  expect(statusOf(LAUNCHER, 'doctor', '--deep', '--root', windowsPath(root))).toBe(0)
})

it('backs up, restores and undoes on Chinese paths', async () => {
  const windows = onWindows()
  const { root, plain } = await arrivedOn(windows)
  const [repository, other] = [windows.at('备份'), windows.at('另一个')]

  windows.succeed('backup', repository, '--root', root)
  windows.succeed('restore', repository, '--root', other)
  const before = tree(other)
  await work(root, plain.id)
  windows.succeed('backup', repository, '--root', root)
  expect(windows.succeed('snapshots', repository).snapshots).toHaveLength(2)
  expect((await verify({ paths: [repository], deep: true })).problems).toEqual([])

  expect(actionOf(windows.succeed('restore', repository, '--root', other), plain.id)).toBe('advance')
  expect(fs.readFileSync(logOf(other, plain.id))).toEqual(fs.readFileSync(logOf(root, plain.id)))
  windows.succeed('undo', '--root', other)
  expect(tree(other)).toEqual(before)

  windows.succeed('undo', '--clear', '--root', other)
  expect(filesIn(join(other, '.dsh-pack'))).toEqual([])
  expect(filesIn(windows.at()).filter((path) => /\.(pending|lock|tmp)$/.test(path))).toEqual([])
})
