import { Command, CommanderError } from 'commander'
import { COMMANDS } from './commands.js'
import { withExamples } from './options.js'

/** From package.json, put in by the build. */
declare const VERSION: string

async function main(args: string[]): Promise<void> {
  const program = new Command('dsh-pack')
    .description('Export, restore, back up and repair the sessions of DSH (DeepSeek Harness).')
    .option('--root <dir>', "DSH's data folder (default: $DSH_HOME, then ~/.dsh)")
    .option('--json', 'print one JSON document')
    .version(VERSION)
    .configureHelp({ showGlobalOptions: true })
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
  for (const [name, [summary, load]] of Object.entries(COMMANDS)) {
    // Only the general help and the message for a wrong name need the others.
    if (name !== args[0] && Object.hasOwn(COMMANDS, args[0] ?? '')) continue
    const command = program.command(name).description(summary)
    if (args.includes(name)) (await load()).define(command)
  }
}

/** Before a job starts, its arguments may be wrong, or its modules may not load. */
async function reportEarlyFailure(error: unknown, args: string[]): Promise<void> {
  if (error instanceof CommanderError && error.exitCode === 0) return
  const { reportFailure, reportWrongUsage } = await import('./run.js')
  const json = args.includes('--json')
  if (!(error instanceof CommanderError)) return reportFailure(error, json)
  const text = error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '')
  const name = args.find((arg) => Object.hasOwn(COMMANDS, arg))
  reportWrongUsage(`${text}\n\`dsh-pack ${name ? `${name} ` : ''}--help\` shows how.`, json)
}

// A reader that stops early, such as `head`, is not a failure.
process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => {
  if (code !== 'EPIPE' && code !== 'EOF') process.exitCode = 1
})

void main(process.argv.slice(2))
