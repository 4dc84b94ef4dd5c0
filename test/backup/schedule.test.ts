import { execFileSync, spawn, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { basename } from 'node:path'
import { pathToFileURL } from 'node:url'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { lastingNodePath } from '../../src/jobs/schedule/programs.js'
import { SCHEDULERS } from '../../src/jobs/schedule/schedulers.js'
import { cli, cliJson, lacks, LAUNCHER, until } from '../support/cli.js'
import { editJson, filesIn, remove, scratch } from '../support/files.js'
import { needs } from '../support/platform.js'
import { snapshotIds } from '../support/repositories.js'
import { twoMachines } from '../support/roots.js'

const AWKWARD = `my 备份 100%s %PATH% it's "$HOME" \\% <&>`
const job = (...command: string[]) => ({ name: 'dsh-pack-test', hour: 3, minute: 5, command })

it('prints a job with absolute paths, and installs nothing', async () => {
  const { at } = await twoMachines()
  const options = { cwd: at(), env: { XDG_STATE_HOME: at('state'), LOCALAPPDATA: at('state') } }
  const printed = cliJson(
    ['schedule', 'install', 'repo', '--root', 'root-a', '--at', '3:05', '--keep-daily', '7', '--print'],
    options,
  )
  expect(printed.command.slice(0, 6)).toEqual([
    process.execPath,
    LAUNCHER,
    'backup',
    at('repo'),
    '--root',
    at('root-a'),
  ])
  expect([printed.at, printed.command.join(' ').includes('--keep-daily 7'), fs.existsSync(at('state'))]).toEqual([
    '03:05',
    true,
    false,
  ])
  for (const args of [['a\nb'], ['repo', '--at', '25:00']])
    expect(cli(['schedule', 'install', ...args, '--root', 'root-a', '--print'], options).status).toBe(2)
  expect(cliJson(['schedule', 'status'], options)).toMatchObject({ status: 3, problems: [{ code: 'no-schedule' }] })
})

it('installs a job that works after --new, under the name that a backup by hand uses too', async (test) => {
  needs(test, 'POSIX programs')
  const { at, A } = await twoMachines()
  put(at('bin', 'crontab'), '#!/bin/sh\n[ "$1" = -l ] || cat >/dev/null\n')
  fs.chmodSync(at('bin', 'crontab'), 0o700)
  const options = { env: { XDG_STATE_HOME: at('state'), PATH: `${at('bin')}:${process.env.PATH}` } }
  const place = [at('repo'), '--root', A]
  for (const origin of ['laptop', 'desk']) {
    cli(['backup', ...place, '--origin', 'laptop', '--new'], options)
    remove(at('repo'))
    const { command } = cliJson(
      ['schedule', 'install', ...place, '--new', '--origin', origin, '--scheduler', 'cron'],
      options,
    )
    expect(cliJson(['backup', ...place, '--dry-run'], options)).toMatchObject({ status: 0, origin })
    expect(cliJson(command.slice(2), options)).toMatchObject({ status: 0, origin })
    remove(at('repo', origin))
    expect(cliJson(command.slice(2), options)).toMatchObject({ error: { code: 'no-repository' } })
  }
})

it('escapes for launchd', () => {
  expect(SCHEDULERS.launchd.define(job('/node', 'a <&> 备份'))[0].text).toContain(
    '<string>a &lt;&amp;&gt; 备份</string>',
  )
})

describe('for Task Scheduler', () => {
  const xmlOf = (...words: string[]) => SCHEDULERS['task-scheduler'].define(job('C:\\node.exe', ...words))[0].text
  const argumentsOf = (...words: string[]) => /<Arguments>(.*)</.exec(xmlOf(...words))[1]

  it('runs Node with no window, quoted as Windows programs read their command line', () => {
    expect(xmlOf()).toContain('<Command>%SystemRoot%\\System32\\conhost.exe</Command>')
    expect(argumentsOf('D:\\备份\\', 'a&b')).toBe('--headless "C:\\node.exe" "D:\\备份\\\\" "a&amp;b"')
  })

  it('leaves no % to be expanded and no quote to be dropped, in a form that Node runs', () => {
    const script = scratch()('100% 备份.mjs')
    put(script, 'console.log(JSON.stringify(process.argv.slice(2)))')
    const words = ['%PATH%', `it's "a b"`, 'D:\\users\\', '全角\u3000空格']
    const code = /^--headless "C:\\node.exe" "-e" "([^%\s"]*)"$/.exec(argumentsOf(script, ...words))[1]
    expect(JSON.parse(execFileSync(process.execPath, ['-e', code], { encoding: 'utf8' }))).toEqual(words)
  })

  it('reads a refusal in GBK', async (test) => {
    needs(test, 'POSIX programs')
    const at = scratch()
    put(at('refusal'), Buffer.from('b4edcef33a20bedcbef8b7c3cecaa1a3', 'hex'))
    fs.writeFileSync(at('schtasks.exe'), `#!/bin/sh\n/bin/cat '${at('refusal')}' >&2\nexit 1\n`, { mode: 0o700 })
    vi.stubEnv('PATH', at())
    onTestFinished(() => void vi.unstubAllEnvs())
    await expect(SCHEDULERS['task-scheduler'].install(job('C:\\node.exe'))).rejects.toThrow('错误: 拒绝访问。')
  })
})

it("runs Homebrew's Node by the path that outlasts an upgrade", (test) => {
  needs(test, 'POSIX names')
  const at = scratch()
  const running = at('Cellar/node@22/22.1.0_1/bin/node')
  put(running, '')
  expect(lastingNodePath(running)).toBe(running)
  put(at('opt/node@22/bin/node'), '')
  expect(lastingNodePath(running)).toBe(at('opt/node@22/bin/node'))
})

describe('any command in a terminal', () => {
  async function installed(lastRun: object | string) {
    const { at, A } = await twoMachines()
    const env = { XDG_STATE_HOME: at('state'), LOCALAPPDATA: at('state') }
    const schedule = cliJson(['schedule', 'install', at('repo'), '--root', A, '--print'], { env })
    put(at('state', 'dsh-pack', `${schedule.name}.schedule.json`), JSON.stringify(schedule))
    put(schedule.command.at(-1), JSON.stringify(lastRun))
    put(at('terminal.cjs'), 'Object.assign(process.stderr, { isTTY: true, hasColors: () => false })')
    const inTerminal = { ...env, NODE_OPTIONS: `--import ${pathToFileURL(at('terminal.cjs'))}` }
    return { piped: cli(['list', '--root', A], { env }), shown: cli(['list', '--root', A], { env: inTerminal }) }
  }
  const good = { finishedAt: Date.now(), exitStatus: 0, messages: [] }

  it.for([
    ['failed', { ...good, exitStatus: 1, messages: ['The disk is full.'] }, /ended with status 1: The disk is full/],
    ['is overdue', { ...good, finishedAt: Date.now() - 27 * 3_600_000 }, /has not run since/],
    ['left a damaged record', 'nonsense', /run\.json is damaged/],
  ])('mentions a nightly backup that %s, and a script hears nothing', async ([, lastRun, text]) => {
    const { piped, shown } = await installed(lastRun)
    expect(shown).toMatchObject({ status: 0, stdout: piped.stdout, stderr: expect.stringMatching(text) })
    expect(piped.stderr).not.toContain('nightly')
  })

  it('says nothing of one that works', async () => {
    expect((await installed(good)).shown.stderr).not.toContain('nightly')
  })
})

describe.skipIf(lacks('systemd-analyze'))('systemd units', () => {
  it('pass systemd-analyze verify, and keep an awkward path', () => {
    const at = scratch()
    const definitions = SCHEDULERS.systemd.define(job(process.execPath, AWKWARD))
    for (const { path, text } of definitions) put(at(basename(path)), text)
    expect(spawnSync('systemd-analyze', ['verify', ...filesIn(at())], { encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    })
    expect(definitions[0].text).toContain(`"my 备份 100%%s %%PATH%% it's \\"$$HOME\\" \\\\%% <&>"`)
    expect(definitions[1].text).toContain('Persistent=true')
  })
})

// This edits the user's own crontab, starts cron and waits for the next minute, so it runs only where it is asked for.
describe.runIf(process.env.DSH_PACK_TEST_ALL)('under a real cron daemon', () => {
  it('fires and makes a snapshot; status follows each outcome; remove leaves other jobs', async (test) => {
    needs(test, 'POSIX programs')
    const { at, A } = await twoMachines()
    const [repository, options] = [at(AWKWARD), { env: { XDG_STATE_HOME: at('state') } }]
    const table = () => spawnSync('crontab', ['-l'], { encoding: 'utf8' }).stdout
    const own = table()
    onTestFinished(() => void execFileSync('crontab', ['-'], { input: own }))
    execFileSync('crontab', ['-'], { input: `${own}# someone else's line\n` })

    const time = new Date(Date.now() + 65_000).toTimeString().slice(0, 5)
    const install = () =>
      cliJson(['schedule', 'install', repository, '--root', A, '--scheduler', 'cron', '--at', time], options)
    const [{ command }] = [install(), install()]
    expect(table().match(/dsh-pack\.cjs/g)).toHaveLength(1)
    // If a daemon is running already, this one fails to take the lock, says so, and leaves the job to it.
    const daemon = spawn('cron', ['-f'], { stdio: ['ignore', 'ignore', 'inherit'] })
    onTestFinished(() => void daemon.kill())
    await until(() => fs.existsSync(command.at(-1)), 100_000)
    expect(await snapshotIds(repository)).toHaveLength(1)

    const status = () => cliJson(['schedule', 'status'], options)
    expect(status()).toMatchObject({ status: 0, schedules: [{ lastRun: { exitStatus: 0 } }] })
    editJson(command.at(-1), (run) => (run.finishedAt -= 27 * 3_600_000))
    expect(status()).toMatchObject({ status: 3, problems: [{ code: 'schedule-overdue' }] })
    remove(A)
    spawnSync(command[0], command.slice(1))
    expect(status()).toMatchObject({ status: 3, problems: [{ code: 'schedule-failed' }] })
    expect([cli(['schedule', 'remove'], options).status, table()]).toEqual([0, `${own}# someone else's line\n`])
  })
})
