import { basename } from 'node:path'
import { type Command } from 'commander'
import { type ExportResult, exportSessions } from '../../jobs/export/export.js'
import { msg } from '../../messages/message.js'
import type { DecryptionOptions } from '../../sources/archive/age.js'
import { isFiltered, type Selection } from '../../sources/select.js'
import type { SetupChoices } from '../../sources/setup/choices.js'
import { memoize } from '../../system/collections.js'
import { PackError } from '../../system/errors.js'
import { shellWord } from '../../system/words.js'
import { t } from '../language.js'
import {
  addIdentity,
  addSelection,
  addSetupChoices,
  addSnapshotChoice,
  decryptionOf,
  repeatable,
  type SelectionFlags,
  selectionOf,
  withExamples,
} from '../options.js'
import { type Context, run } from '../run.js'
import { setupLines } from '../setup-views.js'
import { sessionTotals } from '../views.js'

interface Flags extends SelectionFlags, SetupChoices {
  setup?: boolean
  output?: string
  overwrite?: boolean
  from?: string
  snapshot?: string
  origin?: string
  identity?: string[]
  encryptTo?: string[]
  passphrase?: boolean
}

function parseOutput(typed: string): string {
  if (/^(?:-.|=)/.test(typed)) throw new PackError('usage', msg('cli.bad-output', { typed }))
  return typed === '/dev/stdout' ? '-' : typed
}

export function define(command: Command): void {
  addSelection(command)
    .option('-o, --output <file>', t('help.output'), parseOutput)
    .option('--overwrite', t('help.overwrite'))
    .option('--encrypt-to <recipient>', t('help.encrypt-to'), repeatable)
    .option('--passphrase', t('help.passphrase'))
    .option('--from <source>', t('help.from'))
    .option('--setup', t('setup.help-export'))
  addSetupChoices(addIdentity(addSnapshotChoice(command)))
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
      ({ output, sessions, setup }) => ({
        lines: [
          output
            ? t('cli.exported-to', { totals: sessionTotals(sessions), output })
            : t('cli.exported', { totals: sessionTotals(sessions) }),
          ...(setup ? setupLines(setup, true) : []),
        ],
        next:
          output !== null &&
          t('cli.after-export', {
            file: shellWord(basename(output)),
            flags: (flags.encryptTo ? ' --identity KEY_FILE' : '') + (setup ? ' --setup' : ''),
          }),
        toStandardError: output === null,
      }),
    ),
  )
}

/** The source is opened twice if its sessions are picked from a list. */
function askingOnce({ identities, passphrase }: DecryptionOptions): DecryptionOptions {
  if (typeof passphrase !== 'function') return { identities, passphrase }
  return { identities, passphrase: memoize<void, Promise<string | undefined>>(passphrase) }
}

async function exportAsAsked(given: Selection, flags: Flags, context: Context): Promise<ExportResult> {
  const { from, snapshot, origin, overwrite, encryptTo, setup, include, exclude } = flags
  // A word after the flag would be taken for an id, and an error would then repeat the secret.
  if (flags.passphrase && /^[^-]/.test(process.argv[process.argv.indexOf('--passphrase') + 1] ?? ''))
    throw new PackError('usage', msg('cli.passphrase-value'))
  if (flags.output === '-' && context.json) throw new PackError('usage', msg('cli.json-and-stdout'))
  if (flags.output === '-' && process.stdout.isTTY) throw new PackError('usage', msg('cli.archive-to-terminal'))
  const decryption = askingOnce(decryptionOf(flags, context))
  const selection = await selectionAsAsked(given, flags, decryption, context)

  const output = flags.output ?? (await (await context.prompts?.())?.askOutputFile())
  if (output === undefined) throw new PackError('usage', msg('cli.no-output'))
  const passphrase = flags.passphrase
    ? process.env.DSH_PACK_PASSPHRASE || (await (await context.prompts?.())?.askNewPassphrase())
    : undefined
  if (flags.passphrase && !passphrase) throw new PackError('usage', msg('cli.passphrase-no-terminal'))
  return exportSessions({
    ...context.common,
    selection,
    output: output === '-' ? process.stdout : output,
    from,
    snapshot,
    origin,
    identities: decryption.identities,
    fromPassphrase: decryption.passphrase,
    overwrite,
    encryptTo,
    passphrase,
    setup,
    include,
    exclude,
  })
}

async function selectionAsAsked(
  given: Selection,
  { from, snapshot, origin, setup }: Flags,
  decryption: DecryptionOptions,
  context: Context,
): Promise<Selection> {
  if (given.all || isFiltered(given) || setup || !context.prompts) return given
  const { sessions } =
    from === undefined
      ? await (await import('../../jobs/list.js')).listSessions(context.common)
      : await (
          await import('../../jobs/inspect.js')
        ).inspect({ ...context.common, ...decryption, source: from, snapshot, origin })
  return sessions.length === 0 ? { all: true } : { ids: await (await context.prompts()).pickSessions(sessions) }
}
