// The built command line on the Windows build of Node, on paths that are not ASCII.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join, relative, win32 } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { fileURLToPath } from 'node:url'
import { beforeAll, expect, it, onTestFinished } from 'vitest'
import { restore, sync, verify } from '../../src/index.js'
import { filesIn, folder, remove, scratch, tree } from '../support/files.js'
import { DSH_01 } from '../support/real-dsh.js'
import { actionOf, bodyOf, exportAll, expectHealthy, linesOf, logOf, twoMachines, work } from '../support/roots.js'

const RUNNER = fileURLToPath(new URL('windows', import.meta.url))
const LAUNCHER = 'C:\\quick\\bin\\dsh-pack.cjs'

/** A new Windows has no Visual C++ runtime, which the zstd addon imports. */
const NO_RUNTIME = { WINEDLLOVERRIDES: 'vcruntime140=d' }

let drive: string

beforeAll(() => {
  execFileSync(RUNNER, ['copy', 'quick'])
  drive = execFileSync(RUNNER, ['drive'], { encoding: 'utf8' }).trim()
})

/** `at` names paths in a new folder of C: as Linux sees them, and `pack` takes those as arguments too. */
function onWindows(env = {}) {
  const base = fs.mkdtempSync(join(drive, '测试 '))
  onTestFinished(() => remove(base))
  const at = (...names: string[]) => join(base, ...names)
  const windowsPath = (path: string) => win32.join('C:\\', relative(drive, path))
  const run = (...args: string[]) =>
    spawnSync(RUNNER, ['node', ...args], { cwd: base, encoding: 'utf8', env: { ...process.env, ...env } })
  const pack = (...args: string[]) => {
    const words = args.map((arg) => (arg.startsWith(base) ? windowsPath(arg) : arg))
    const { status, stdout, stderr } = run(LAUNCHER, ...words, '--json')
    return { status, stderr, ...JSON.parse(stdout) }
  }
  const succeed = (...args: string[]) => {
    const result = pack(...args)
    expect(result.error ?? result.problems).toEqual([])
    expect(result.status).toBe(0)
    return result
  }
  return { at, windowsPath, run, pack, succeed }
}

/** Sessions from Linux, restored to a root on Windows. */
async function arrivedOn(windows: ReturnType<typeof onWindows>) {
  const linux = await twoMachines()
  const root = windows.at('会话')
  const archive = await exportAll(linux.A, windows.at('来.dshpack'))
  const mapping = `${linux.at('a')}=${windows.windowsPath(windows.at('代码'))}`
  windows.succeed('restore', archive, '--root', root, '--map', mapping, '--mkdir')
  return { ...linux, root }
}

it('carries sessions from Linux to Windows, and a new turn back', async () => {
  const windows = onWindows()
  const { A, root, chinese, pictured } = await arrivedOn(windows)
  expect((await linesOf(logOf(root, pictured.id)))[0].cwd).toBe(windows.windowsPath(windows.at('代码', '项目')))
  expect(windows.succeed('doctor', '--deep', '--root', root).findings).toEqual([])

  await work(root, pictured.id)
  windows.succeed('export', '--all', '-o', windows.at('回.dshpack'), '--root', root)
  const result = await restore({ source: windows.at('回.dshpack'), root: A })
  expect([actionOf(result, pictured.id), result.problems]).toEqual(['advance', []])
  expect((await linesOf(pictured.path))[0].cwd).toBe(chinese)
  expect(bodyOf(fs.readFileSync(pictured.path))).toEqual(bodyOf(fs.readFileSync(logOf(root, pictured.id))))
  await expectHealthy(A)
})

it('syncs a conflict from Windows to Linux and back, and DSH 0.1 resumes both branches on each', async () => {
  const windows = onWindows()
  const { at, windowsPath } = windows
  const [linuxRoot, windowsRoot, repository] = [scratch()('root'), at('会话'), at('共享')]
  const [linuxProject, windowsProject] = [
    folder(join(linuxRoot, '..', '项目')),
    windowsPath(folder(at('代码', '项目'))),
  ]
  const windowsDsh = (verb: string, ...args: string[]) =>
    JSON.parse(spawnSync(RUNNER, ['dsh', verb, windowsPath(windowsRoot), ...args], { encoding: 'utf8' }).stdout)
  const syncLinux = async () =>
    expect((await sync({ root: linuxRoot, repository, origin: 'linux' })).problems).toEqual([])
  const id = 'session-one'

  const first = await DSH_01.serve(linuxRoot)
  await DSH_01.call(first.url, 'session.create', { cwd: linuxProject, sessionId: id })
  await DSH_01.pwdOf(first.url, id)
  await DSH_01.call(first.url, 'session.rename', { sessionId: id, title: '登录' })
  // DSH writes the titles of its list every five seconds.
  await sleep(5500)
  await first.stop()
  await syncLinux()
  windows.succeed('sync', repository, '--root', windowsRoot, '--map', `${linuxProject}=${windowsProject}`)
  await DSH_01.pwdOf(linuxRoot, id)
  expect(windowsDsh('prompt', id, 'On Windows').reason).toEqual({ kind: 'completed' })
  windows.succeed('sync', '--root', windowsRoot)
  await syncLinux()
  windows.succeed('sync', '--root', windowsRoot)

  const { url } = await DSH_01.serve(linuxRoot)
  const onLinux = await DSH_01.sessionsInDsh(url)
  const fork = Object.keys(onLinux).find((each) => each !== id)
  const branches = (cwd: string) => ({
    [id]: { title: '登录', cwd, workspace: cwd },
    [fork]: { title: expect.stringMatching(/^登录 \(.+\)$/), cwd, workspace: cwd },
  })
  expect(onLinux).toMatchObject(branches(linuxProject))
  const { sessions } = windowsDsh('inspect')
  expect(sessions.filter(({ error }) => error)).toEqual([])
  expect(Object.fromEntries(sessions.map((each) => [each.id, each]))).toMatchObject(branches(windowsProject))
  for (const each of [id, fork]) {
    expect(await DSH_01.pwdOf(url, each)).toBe(linuxProject)
    expect(windowsDsh('prompt', each, 'Again').reason).toEqual({ kind: 'completed' })
  }
})

it.for([
  ['the zstd addon', {}],
  ["Node's own zstd, where the addon does not load", NO_RUNTIME],
] as const)('backs up, restores and undoes on Chinese paths with %s', async ([, env]) => {
  const windows = onWindows(env)
  const loadsAddon = windows.run('-e', "require('C:/quick/node_modules/@mongodb-js/zstd')").status === 0
  expect(loadsAddon).toBe(env !== NO_RUNTIME)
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
