import { execFileSync, spawn, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { basename } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { SCHEDULERS } from '../../src/backup/schedule/schedulers.js'
import { cli, cliJson, lacks, LAUNCHER, until } from '../support/cli.js'
import { editJson, filesIn, isWindows, remove, scratch } from '../support/files.js'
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

it('escapes for launchd', () => {
  expect(SCHEDULERS.launchd.define(job('/node', 'a <&> 备份'))[0].text).toContain(
    '<string>a &lt;&amp;&gt; 备份</string>',
  )
})

describe('for Task Scheduler', () => {
  const argumentsOf = (...command: string[]) =>
    /<Arguments>(.*)</.exec(SCHEDULERS['task-scheduler'].define(job('C:\\node.exe', ...command))[0].text)![1]

  it('quotes as Windows programs read their command line', () => {
    expect(argumentsOf('D:\\my 备份\\', 'a "b" & c')).toBe('"D:\\my 备份\\\\" "a \\"b\\" &amp; c"')
  })

  it('leaves no % to be expanded, in a form that Node runs', () => {
    const script = scratch()('100%.mjs')
    put(script, 'console.log(process.argv.slice(2).join())')
    const text = argumentsOf(script, '%PATH%')
    const code = /^"-e" "(.*)"$/.exec(text)![1].replaceAll('\\"', '"')
    expect([text.includes('%'), execFileSync(process.execPath, ['-e', code], { encoding: 'utf8' })]).toEqual([
      false,
      '%PATH%\n',
    ])
  })
})

describe.skipIf(process.platform !== 'linux' || lacks('systemd-analyze'))('systemd units', () => {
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
describe.skipIf(isWindows || !process.env.DSH_PACK_TEST_ALL)('under a real cron daemon', () => {
  it('fires and makes a snapshot; status follows each outcome; remove leaves other jobs', async () => {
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
