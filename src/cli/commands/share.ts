import { basename } from 'node:path'
import type { Command } from 'commander'
import { share, type ShareResult } from '../../jobs/share/share.js'
import { msg } from '../../messages/message.js'
import { PackError } from '../../system/errors.js'
import { formatBytes, shellWord } from '../../system/words.js'
import { t } from '../language.js'
import { addDryRun, repeatable, withExamples } from '../options.js'
import { addReadOptions, type ReadFlags, readOptionsOf } from '../read-options.js'
import { run } from '../run.js'
import { table } from '../terminal/table.js'
import type { View } from '../view.js'

interface Flags extends ReadFlags {
  output?: string
  overwrite?: boolean
  dryRun?: boolean
  tools: boolean
  scan: boolean
  mask?: string[]
}

function viewOf({ output, size, dryRun, fork, masked }: ShareResult): View {
  const rows = table(masked, [
    { title: t('share.column-marker'), cell: ({ marker }) => marker },
    { title: t('usage.column-kind'), cell: ({ kind }) => kind },
    { title: t('share.column-start'), cell: ({ start }) => `${start}…` },
    { title: t('share.column-length'), cell: ({ length }) => String(length), align: 'right' },
  ])
  const outcome = t(dryRun ? 'share.done-dry' : 'share.done', { output, size: formatBytes(size), count: masked.length })
  const forReader = fork !== null && t('share.next', { file: shellWord(basename(output)) })
  return { lines: [...(masked.length > 0 ? rows : []), outcome], next: dryRun ? t('cli.run-for-real') : forReader }
}

export function define(command: Command): void {
  command
    .argument('<id>', t('help.id'))
    .option('-o, --output <file>', t('help.share-output'))
    .option('--overwrite', t('help.overwrite'))
    .option('--mask <text>', t('help.mask'), repeatable)
    .option('--no-scan', t('help.no-scan'))
    .option('--no-tools', t('help.no-tools'))
  withExamples(
    addReadOptions(addDryRun(command)),
    'share 3f2a9c1e -o login.html',
    'share 3f2a9c1e -o login.md --no-tools --mask db.corp.example',
    'share 3f2a9c1e -o login.dshpack',
  )

  command.action((id: string, flags: Flags) =>
    run(
      command,
      (context) => {
        const { output, overwrite, dryRun, tools, scan, mask: alsoMask } = flags
        if (output === undefined) throw new PackError('usage', msg('share.no-output'))
        return share({ ...readOptionsOf(flags, context), id, output, overwrite, dryRun, tools, scan, alsoMask })
      },
      viewOf,
    ),
  )
}
