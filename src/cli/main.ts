import { Command, CommanderError } from 'commander'
import { hasCode, PackError } from '../system/errors.js'
import { addBackup } from './commands/backup.js'
import { addBench } from './commands/bench.js'
import { addDoctor } from './commands/doctor.js'
import { addExport } from './commands/export.js'
import { addInspect } from './commands/inspect.js'
import { addList } from './commands/list.js'
import { addMove } from './commands/move.js'
import { addPrune } from './commands/prune.js'
import { addRestore } from './commands/restore.js'
import { addSchedule } from './commands/schedule.js'
import { addSnapshots } from './commands/snapshots.js'
import { addUndo } from './commands/undo.js'
import { addVerify } from './commands/verify.js'
import { withExamples } from './options.js'
import { reportFailure } from './run.js'

/** From package.json, put in by the build. */
declare const VERSION: string

const program = new Command('dsh-pack')
  .description('Export, restore, back up and repair the sessions of DSH (DeepSeek Harness).')
  .option('--root <dir>', "DSH's data folder (default: $DSH_HOME, then ~/.dsh)")
  .option('--json', 'print one JSON document')
  .version(VERSION)
  .configureHelp({ showGlobalOptions: true })
  .configureOutput({ outputError: () => {} })
  .exitOverride()

// Each command loads its job only when it runs, which keeps the start quick.
const commands = [
  addList,
  addExport,
  addInspect,
  addVerify,
  addRestore,
  addMove,
  addUndo,
  addBackup,
  addSnapshots,
  addPrune,
  addSchedule,
  addDoctor,
  addBench,
]
for (const add of commands) add(program)
withExamples(
  program,
  'export --all -o sessions.dshpack',
  'restore sessions.dshpack',
  'schedule install ~/dsh-backup',
  'doctor',
)

// A reader that stops early, such as `head`, is not a failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!hasCode(error, 'EPIPE', 'EOF')) process.exitCode = 1
  })
}

const args = process.argv.slice(2)
try {
  await program.parseAsync(args, { from: 'user' })
} catch (error) {
  if (!(error instanceof CommanderError)) throw error
  const [message = '', ...hints] =
    error.code === 'commander.help' ? ['Name a command.'] : error.message.replace(/^error: /, '').split('\n')
  const name = program.commands.find((command) => args.includes(command.name()))?.name()
  const help = `\`dsh-pack ${name ? `${name} ` : ''}--help\` shows how.`
  if (error.exitCode !== 0) reportFailure(new PackError('usage', message, [...hints, help]), args.includes('--json'))
}
