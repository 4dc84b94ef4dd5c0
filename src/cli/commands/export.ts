import { basename } from 'node:path'
import { type Command, InvalidArgumentError } from 'commander'
import { isFiltered, type Selection } from '../../sources/select.js'
import { PackError } from '../../system/errors.js'
import { shellWord } from '../../system/words.js'
import { exportSessions, type ExportResult } from '../../jobs/export/export.js'
import {
  addSelection,
  addSnapshotChoice,
  repeatable,
  type SelectionFlags,
  selectionOf,
  withExamples,
} from '../options.js'
import { type Context, run } from '../run.js'
import { sessionTotals } from '../views.js'

interface Flags extends SelectionFlags {
  output?: string
  overwrite?: boolean
  from?: string
  snapshot?: string
  origin?: string
  encryptTo?: string[]
  passphrase?: boolean
}

function parseOutput(typed: string): string {
  if (/^(?:-.|=)/.test(typed))
    throw new InvalidArgumentError('Put a file name after -o and a space; ./ allows any name.')
  return typed === '/dev/stdout' ? '-' : typed
}

export function define(command: Command): void {
  addSelection(command)
    .option('-o, --output <file>', 'the archive to write; - is standard output', parseOutput)
    .option('--overwrite', 'replace the file if it exists')
    .option('--encrypt-to <recipient>', 'encrypt to an age public key (repeatable)', repeatable)
    .option('--passphrase', 'encrypt with a passphrase, asked for or in DSH_PACK_PASSPHRASE')
    .option('--from <repo>', 'export from a backup repository instead of the root')
  addSnapshotChoice(command)
  withExamples(
    command,
    'export',
    'export 3f2a9c1e -o login.dshpack',
    'export --workspace ~/project --since 2w -o project.dshpack',
    'export --all --passphrase -o all.dshpack.age',
  )

  command.action((ids: string[], flags: Flags) =>
    run(
      command,
      (context) => exportAsAsked(selectionOf(ids, flags), flags, context),
      ({ output, sessions }) => ({
        lines: [`Exported ${sessionTotals(sessions)}${output ? `, to ${output}` : ''}.`],
        next:
          output !== null &&
          `On the other machine, quit DSH and run \`dsh-pack restore ${shellWord(basename(output))}${flags.encryptTo ? ' --identity KEY_FILE' : ''}\`.`,
        toStandardError: output === null,
      }),
    ),
  )
}

async function exportAsAsked(given: Selection, flags: Flags, context: Context): Promise<ExportResult> {
  const { from, snapshot, origin, overwrite, encryptTo } = flags
  // A word after the flag would be taken for an id, and an error would then repeat the secret.
  if (flags.passphrase && /^[^-]/.test(process.argv[process.argv.indexOf('--passphrase') + 1] ?? ''))
    throw new PackError(
      'usage',
      '--passphrase takes no value; it asks for one.',
      'Put ids before it. In a script, set DSH_PACK_PASSPHRASE.',
    )
  if (flags.output === '-' && context.json)
    throw new PackError('usage', '--json and -o - both need standard output.', 'Write the archive to a file.')
  if (flags.output === '-' && process.stdout.isTTY)
    throw new PackError('usage', 'An archive cannot be written to a terminal.', 'Pipe it, or give -o a file.')
  const selection = await selectionAsAsked(given, flags, context)

  const output = flags.output ?? (await (await context.prompts?.())?.askOutputFile())
  if (output === undefined)
    throw new PackError('usage', 'Say where to write the archive.', 'Add -o FILE, or -o - for standard output.')
  const passphrase = flags.passphrase
    ? process.env.DSH_PACK_PASSPHRASE || (await (await context.prompts?.())?.askNewPassphrase())
    : undefined
  if (flags.passphrase && !passphrase)
    throw new PackError(
      'usage',
      '--passphrase has no terminal to ask at.',
      'Set DSH_PACK_PASSPHRASE, or use --encrypt-to.',
    )
  return exportSessions({
    ...context.common,
    selection,
    output: output === '-' ? process.stdout : output,
    from,
    snapshot,
    origin,
    overwrite,
    encryptTo,
    passphrase,
  })
}

async function selectionAsAsked(
  given: Selection,
  { from, snapshot, origin }: Flags,
  context: Context,
): Promise<Selection> {
  if (given.all || isFiltered(given) || !context.prompts) return given
  const { sessions } =
    from === undefined
      ? await (await import('../../jobs/list.js')).listSessions(context.common)
      : await (await import('../../jobs/inspect.js')).inspect({ ...context.common, source: from, snapshot, origin })
  return sessions.length === 0 ? { all: true } : { ids: await (await context.prompts()).pickSessions(sessions) }
}
