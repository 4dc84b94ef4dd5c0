import { Command, CommanderError } from 'commander'
import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import { languageNamed } from '../system/user-language.js'
import { HELP_STYLE, wrongUsageOf } from './commander-texts.js'
import { type CommandName, COMMANDS } from './commands.js'
import { t } from './language.js'
import { withExamples } from './options.js'

/** From package.json, put in by the build. */
declare const VERSION: string

/** The code also runs inside DSH, which brings this Node. On an older one, a job could fail half-way. */
const OLDEST_NODE = 24

function checkNode(): void {
  const version = process.versions.node
  if (Number.parseInt(version) >= OLDEST_NODE) return
  throw new PackError('old-node', msg('cli.old-node', { program: process.execPath, version }))
}

function checkLanguage(typed: string): string {
  if (languageNamed(typed)) return typed
  throw new PackError('usage', msg('cli.not-a-choice', { option: '--lang', typed, choices: ['en', 'zh'] }))
}

async function main(args: string[]): Promise<void> {
  const program = new Command('dsh-pack')
    .description(t('help.program'))
    .option('--root <dir>', t('help.root'))
    .option('--json', t('help.json'))
    .option('--lang <en|zh>', t('help.lang'), checkLanguage)
    .version(VERSION, '-V, --version', t('help.version'))
    .helpOption('-h, --help', t('help.help'))
    .helpCommand('help [command]', t('help.help'))
    .configureHelp(HELP_STYLE)
    .configureOutput({ outputError: () => {} })
    .exitOverride()
  withExamples(
    program,
    'export --all -o sessions.dshpack',
    'restore sessions.dshpack',
    'schedule install ~/dsh-backup',
    'doctor',
  )
  try {
    checkNode()
    await defineCommands(program, args)
    await program.parseAsync(args, { from: 'user' })
  } catch (error) {
    return reportEarlyFailure(error, args)
  }
  if (process.stderr.isTTY && program.args[0] !== 'schedule') {
    const { remindOfSchedules } = await import('./schedule-reminder.js')
    remindOfSchedules()
  }
}

async function defineCommands(program: Command, args: string[]): Promise<void> {
  for (const [name, load] of Object.entries(COMMANDS)) {
    // Only the general help and the message for a wrong name need the others.
    if (name !== args[0] && Object.hasOwn(COMMANDS, args[0] ?? '')) continue
    const command = program.command(name).description(t(`help.command-${name as CommandName}`))
    if (args.includes(name)) (await load()).define(command)
  }
}

/** Before a job starts, its arguments may be wrong, or its modules may not load. */
async function reportEarlyFailure(error: unknown, args: string[]): Promise<void> {
  if (error instanceof CommanderError && error.exitCode === 0) return
  const { reportFailure } = await import('./run.js')
  const json = args.includes('--json')
  if (!(error instanceof CommanderError)) return reportFailure(error, json)
  const name = args.find((arg) => Object.hasOwn(COMMANDS, arg))
  const command = name ? `dsh-pack ${name} --help` : 'dsh-pack --help'
  reportFailure(new PackError('usage', wrongUsageOf(error), msg('cli.see-help', { command })), json)
}

// A reader that stops early, such as `head`, is not a failure.
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  if (code !== 'EPIPE' && code !== 'EOF') process.exitCode = 1
})

void main(process.argv.slice(2))
