import fs from 'node:fs'
import stringWidth from 'fast-string-width'
import { describe, expect, it } from 'vitest'
import { progressLine } from '../../src/cli/terminal/progress.js'
import { table } from '../../src/cli/terminal/table.js'
import { msg } from '../../src/messages/message.js'
import { render } from '../../src/messages/render.js'
import { cli, cliJson, startCli } from '../support/cli.js'
import { edit, filesIn, flipped, folder, scratch } from '../support/files.js'
import { expectHealthy, exportAll, twoMachines } from '../support/roots.js'

const COMMANDS = [
  'list',
  'export',
  'inspect',
  'verify',
  'restore',
  'move',
  'undo',
  'backup',
  'snapshots',
  'prune',
  'schedule install',
  'schedule status',
  'schedule remove',
  'doctor',
  'bench',
]

it('pipes an export into a restore, with ~ and DSH_HOME', async () => {
  const { at, A, B } = await twoMachines()
  const env = { HOME: at(), USERPROFILE: at() }
  const exported = cli(['export', '--all', '-o', '-'], { env: { ...env, DSH_HOME: A } })
  expect(exported).toMatchObject({ status: 0 })
  expect(
    cli(['restore', '-', '--root', '~/root-b/', '--map', '~/a=~/b', '--mkdir'], { input: exported.bytes, env }).status,
  ).toBe(0)
  expect(cliJson(['list', '--root', B, '--title', '看图']).sessions).toMatchObject([{ cwd: at('b', '项目') }])
  await expectHealthy(B)
})

it('says that an archive holds secrets on the first export only', async () => {
  const { at, A } = await twoMachines()
  const env = { XDG_STATE_HOME: at('state'), LOCALAPPDATA: at('state') }
  const notesOf = (name) => cliJson(['export', '--all', '-o', at(name), '--root', A], { env }).notes
  const note = render(msg('export.holds-secrets'))
  expect(notesOf('first')).toContain(note)
  expect(notesOf('second')).not.toContain(note)
})

it('suggests no repository inside the DSH folder', async () => {
  const { A } = await twoMachines()
  for (const repository of [A, `${A}/storages`])
    expect(cliJson(['backup', repository, '--root', A]).error).toMatchObject({
      code: 'not-a-source',
      hint: [expect.stringContaining(`such as ${A}-backup.`)],
    })
})

it('counts sessions the same way in every command, and shows only the rows that change', async () => {
  const { at, A, B } = await twoMachines()
  for (const args of [
    ['list'],
    ['export', '--all', '-o', at('x')],
    ['inspect', at('x')],
    ['backup', at('repo')],
    ['doctor'],
  ])
    expect(cli([...args, '--root', A]).stdout, args[0]).toContain('4 sessions')
  cli(['restore', at('x'), '--root', B])
  expect(cli(['restore', at('x'), '--root', B]).stdout).toMatch(
    /^Sessions in .*: 4 not changed\. Nothing was changed\.\n$/,
  )
})

it('runs every command to a readable result', async () => {
  const { at, A, B } = await twoMachines()
  const steps = [
    [['export', '--all', '-o', at('x'), '--root', A], 'Exported 4 sessions (including 1 subagent)'],
    [['inspect', at('x')], '1 attachment'],
    [['restore', at('x'), '--root', B, '--dry-run'], 'it is not here yet'],
    [['restore', at('x'), '--root', B], '4 added'],
    [['move', at('a'), folder(at('b')), '--root', B], '4 moved'],
    [['undo', '--list', '--root', B], 'move'],
    [['undo', '--root', B], 'Took back the move'],
    [['undo', '--clear', '--root', B], 'Cleared 2 changes'],
    [['backup', at('repo'), '--root', A], 'The whole snapshot was checked'],
    [['snapshots', at('repo')], 'SNAPSHOT'],
    [['prune', at('repo'), '--keep-daily', '7', '--root', A, '--dry-run'], 'the newest'],
    [['verify', at('repo'), at('x'), A, '--deep'], 'No damage found'],
    [['doctor', '--root', B], 'Nothing is wrong'],
  ]
  for (const [args, text] of steps)
    expect(cli(args)).toMatchObject({ status: 0, stdout: expect.stringContaining(text) })
})

it('gives each kind of ending its status, one JSON document, and no stack trace', async () => {
  const { at, A, B } = await twoMachines()
  const archive = await exportAll(A)
  edit(archive, (bytes) => flipped(bytes, 600))
  const cases = [
    [['restore', archive, '--root', B], 1, 'bad-archive'],
    [['restore', at('absent'), '--root', B], 1, 'not-a-source'],
    [['list', '--root', at('absent')], 1, 'no-root'],
    [['export', '--all', '-o', at('root-a.dshpack', 'x'), '--root', A], 1, 'file-system'],
    [['export', '--all', '-o', '-', '--root', A], 2, 'usage'],
    [['export', '-o', at('x'), '--root', A], 2, 'usage'],
    [['prune', at(), '--keep-last', 'many'], 2, 'usage'],
    [['list', '--nonsense'], 2, 'usage'],
    [['verify', archive], 3, undefined],
  ]
  for (const [args, status, code] of cases) {
    const result = cliJson(args)
    expect([result.status, result.error?.code]).toEqual([status, code])
    expect(cli(args, { stdio: ['ignore', 'ignore', 'pipe'] }).stderr).not.toMatch(/\n\s+at /)
  }
})

it('shows control characters harmlessly', async () => {
  const { A, builder, project } = await twoMachines()
  const title = 'red\x1b[31m\x9b\u202e\nline'
  await builder.session({ cwd: project, title })
  builder.save()
  expect(cli(['list', '--root', A]).stdout).toContain('red\\u001b[31m\\u009b\\u202e\\u000aline')
  const { stdout } = cli(['list', '--root', A, '--json'])
  expect([/[\x9b\u202e]/.test(stdout), JSON.parse(stdout).sessions[0].title]).toEqual([false, title])
})

it('takes a closed pipe quietly for a listing, and as a failure for an archive', async () => {
  const { A, builder, project } = await twoMachines()
  await builder.session({ cwd: project, size: 1e6 })
  const closedEarly = (...args: string[]) => {
    const { child, ended } = startCli([...args, '--root', A])
    child.stdout.destroy()
    return ended
  }
  expect([(await closedEarly('list')).status, (await closedEarly('export', '--all', '-o', '-')).status]).toEqual([0, 1])
})

it.each(COMMANDS)('has examples in the help of %s, and every option in the reference', (command) => {
  const { status, stdout } = cli([...command.split(' '), '--help'])
  expect([status, stdout.includes(`Examples:\n  dsh-pack ${command}`)]).toEqual([0, true])
  const reference = fs.readFileSync('docs/commands.md', 'utf8')
  expect(stdout.match(/--[a-z-]+/g).filter((option) => !reference.includes(option))).toEqual([])
})

it('benchmarks a generated log and a given one, and leaves nothing behind', async () => {
  const { plain } = await twoMachines()
  const temporary = scratch()()
  const env = { TMPDIR: temporary, TEMP: temporary, TMP: temporary }
  const [generated, given] = [['--size', '1MB'], [plain.path]].map(
    (args) => cliJson(['bench', ...args], { env }).logs[0],
  )
  expect(generated.stages.map(({ stage }) => stage)).toEqual([
    'read',
    'scan',
    'checksum',
    'scan and checksum',
    'decode',
    'export',
    'restore',
  ])
  expect([Math.round(generated.size / 1e6), given.size, filesIn(temporary)]).toEqual([
    1,
    fs.statSync(plain.path).size,
    [],
  ])
})

it('checks files as usual where Node may not generate code', async () => {
  const { A } = await twoMachines()
  const env = { NODE_OPTIONS: '--disallow-code-generation-from-strings' }
  expect(cliJson(['list', '--root', A], { env })).toEqual(cliJson(['list', '--root', A]))
})

describe('in a window', () => {
  it('lines up and cuts Chinese text', () => {
    const columns = [
      { title: 'TITLE', cell: (row) => row, shrink: 'end' },
      { title: 'N', cell: () => '1', align: 'right' },
    ]
    const lines = table(['整理周报，以及一个很长很长的标题', 'plain 😀'], columns, 20).map((line) => line.text ?? line)
    expect([lines.map((line) => stringWidth(line)), lines[1].includes('…')]).toEqual([[20, 20, 20], true])
  })

  it('measures every letter as the width package does', () => {
    const letters = Array.from({ length: 0xd000 }, (_, at) => String.fromCharCode(0x3000 + at)).filter((letter) =>
      letter.isWellFormed(),
    )
    const columns = [
      { title: '', cell: (row) => `a${row}` },
      { title: '', cell: () => '|' },
    ]
    const widths = table(letters, columns, Infinity)
      .slice(1)
      .map((line) => stringWidth(line.slice(0, 2)) + line.length - 2)
    expect(new Set(widths).size).toBe(1)
  })

  it('shows progress with its rate and the time left', () => {
    expect(progressLine({ phase: 'Exporting', done: 100e6, total: 400e6 }, 2000, 80)).toMatch(
      /^Exporting \[#{8}-{22}\] {2}25% {2}50.0 MB\/s {2}6 s left$/,
    )
  })
})
