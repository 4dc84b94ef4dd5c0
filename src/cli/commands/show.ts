import type { Command } from 'commander'
import { type ShowOptions, showSession } from '../../jobs/show/show.js'
import { t } from '../language.js'
import { withExamples } from '../options.js'
import { addReadOptions, type ReadFlags, readOptionsOf } from '../read-options.js'
import { run } from '../run.js'
import { print, printJsonItem } from '../terminal/print.js'

const printEntry: ShowOptions['onEntry'] = (entry, { id }) => printJsonItem('entries', { session: id, ...entry })

export function define(command: Command): void {
  addReadOptions(command.argument('<id>', t('help.id')).option('--no-tools', t('help.no-tools')))
  withExamples(command, 'show 3f2a9c1e', 'show 3f2a9c1e --no-tools | less', 'show 3f2a9c1e --from ~/dsh-backup')

  command.action((id: string, flags: ReadFlags & { tools: boolean }) =>
    run(
      command,
      (context) => {
        const listener = context.json ? { onEntry: printEntry } : { onMarkdown: print }
        // A progress bar would be drawn into the text.
        return showSession({
          ...readOptionsOf(flags, context),
          onProgress: undefined,
          id,
          tools: flags.tools,
          ...listener,
        })
      },
      () => ({ lines: [] }),
    ),
  )
}
