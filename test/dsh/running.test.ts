import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { dshFormOf } from '../../src/dsh/runtime/process-names.js'
import { parseMacProcesses } from '../../src/dsh/runtime/processes.js'
import { refuseRunningDsh, useOfRoot } from '../../src/dsh/runtime/running.js'
import { doctor } from '../../src/index.js'
import { lacks } from '../support/cli.js'
import { copy, folder } from '../support/files.js'
import { needs } from '../support/platform.js'
import { twoMachines } from '../support/roots.js'

const WHEEL = '/venv/runtime/deepseek-harness-sdk-runtime-linux-x64'

it.each([
  ['/usr/bin/node', '/usr/bin/node /usr/local/bin/dsh web', 'command'],
  ['node', 'node /x/node_modules/.bin/dsh --profile web', 'command'],
  ['node.exe', '"C:\\nodejs\\node.exe" "C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js" web', 'command'],
  ['node', 'node --import tsx/esm apps/cli/src/bin.ts web', 'command'],
  ['node.exe', 'node D:\\src\\apps\\cli\\lib\\bin.js --patch x.yml --profile web', 'command'],
  [WHEEL, `${WHEEL} --profile sdk`, 'command'],
  ['deepseek-harness-sdk-runtime-win-x64.exe', '', 'command'],
  ['node', 'node /usr/local/bin/dsh web --patch /x/dsh-pack', 'command'],
  ['DeepSeek Harness.exe', '"C:\\Apps\\DeepSeek Harness.exe"', 'desktop'],
  ['DeepSeek Harness Desktop.exe', '"C:\\Apps\\DeepSeek Harness Desktop.exe"', 'desktop'],
  ['/Applications/DeepSeek Harness.app/Contents/MacOS/DeepSeek Harness', 'DeepSeek Harness', 'desktop'],
  ['/Applications/DSH Desktop.app/Contents/MacOS/DSH Desktop', 'DSH Desktop', 'desktop'],
  ['/opt/app/deepseek-harness-desktop', '/opt/app/deepseek-harness-desktop', 'desktop'],
  ['DeepSeek Harness Desktop.exe', '"DeepSeek Harness Desktop.exe" --type=renderer', undefined],
  ['DSH Desktop.exe', '"DSH Desktop.exe" C:\\npm\\dsh-pack\\bin\\dsh-pack.cjs undo', undefined],
  [`${WHEEL}-rg`, `${WHEEL}-rg needle`, undefined],
  ['node', 'node /usr/local/bin/dsh-pack restore /backups/dsh', undefined],
  ['node', 'node /usr/local/bin/dsh-pack move /src/@deepseek-ai/dsh/old /home/you/bin/dsh', undefined],
  ['node', 'node apps/cli/src/bin.ts lint', undefined],
  ['node', 'node build.js /home/you/dsh', undefined],
  ['vim', 'vim /usr/local/bin/dsh', undefined],
  ['bash', 'bash -c "node /usr/local/bin/dsh web"', undefined],
])('%s running %s: %s', (program, command, expected) => expect(dshFormOf(program, command)).toBe(expected))

describe('on macOS', () => {
  function useBy(program: string, command: string, environment: string, root: string) {
    const [candidate] = parseMacProcesses(`  77 ${program}`, `  77 ${command}`, `  77 ${command}${environment}`)
    return useOfRoot(candidate, root)
  }
  const byCommand = (environment: string, root: string) => useBy('node', 'node /opt/bin/dsh web', environment, root)

  it("goes by DSH's own environment", (test) => {
    needs(test, 'POSIX names')
    expect(byCommand(' HOME=/Users/you DSH_HOME=/Users/you/my root TERM=xterm', '/Users/you/my root')).toBe('certain')
    expect(byCommand(' HOME=/Users/you DSH_HOME=~/other', '/Users/you/.dsh')).toBe('none')
    expect(byCommand(' HOME=/Users/you', '/Users/you/.dsh')).toBe('certain')
  })

  it('is careful when that cannot be read', () => expect(byCommand('', '/anywhere')).toBe('possible'))

  it('takes a desktop app to be on any known home, whatever its environment says', (test) => {
    needs(test, 'POSIX names')
    const roots = ['/Users/you/.dsh', '/Users/you/.dsh-community', '/elsewhere']
    const uses = roots.map((root) => useBy('DSH Desktop', 'DSH Desktop', ' HOME=/Users/you DSH_HOME=/other', root))
    expect(uses).toEqual(['possible', 'possible', 'none'])
  })
})

describe.skipIf(process.platform !== 'linux')('on Linux, a process of any name', () => {
  /** Returns once the process has printed something. It ends when its input does. */
  async function start(program: string, ...args: string[]) {
    const child = spawn(program, args)
    onTestFinished(() => void child.stdin.end())
    await once(child.stdout, 'data')
    return child
  }
  const WATCH =
    'for (const path of process.argv.slice(1)) fs.watch(path).unref(); console.log(); process.stdin.resume()'
  const watching = (...paths: string[]) => start(process.execPath, '-e', WATCH, ...paths)

  it('blocks the root that it watches, and no other', async () => {
    const { at, A } = await twoMachines()
    const { pid } = await watching(A)
    await expect(refuseRunningDsh(A)).rejects.toThrow(`process ${pid} `)
    await expect(refuseRunningDsh(copy(A, at('other')))).resolves.toBeUndefined()
  })

  it('does not block a root whose data it watches too, as a sync client does', async () => {
    const { A } = await twoMachines()
    await watching(A, join(A, 'sessions'), join(A, 'storages'))
    await expect(refuseRunningDsh(A)).resolves.toBeUndefined()
  })

  it.skipIf(process.platform !== 'linux' || lacks('flock'))('blocks a root while it holds a lock there', async () => {
    const { at, A, plain } = await twoMachines()
    const holder = await start('flock', join(dirname(plain.path), 'session.lock'), 'sh', '-c', 'echo; cat')
    await expect(refuseRunningDsh(A)).rejects.toMatchObject({ code: 'dsh-running' })
    await expect(refuseRunningDsh(copy(A, at('other')))).resolves.toBeUndefined()
    holder.stdin.end()
    await once(holder, 'close')
    await expect(refuseRunningDsh(A)).resolves.toBeUndefined()
  })

  it('blocks even if it is the one that calls the library', async () => {
    const { A } = await twoMachines()
    const watcher = fs.watch(A)
    onTestFinished(() => watcher.close())
    await expect(doctor({ root: A, fix: true })).rejects.toMatchObject({ code: 'dsh-running' })
  })

  it('is not mistaken for one that watches the same inode of another disk', async () => {
    const root = folder((await twoMachines()).at('root'))
    const watches = [{ device: -1, inode: fs.statSync(root, { bigint: true }).ino }]
    expect(useOfRoot({ pid: 1, command: 'init', handles: { watches, locks: [] } }, root)).toBe('none')
  })
})
