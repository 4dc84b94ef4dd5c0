import type { Command } from 'commander'
import { verify } from '../../jobs/verify/verify.js'
import { msg } from '../../messages/message.js'
import { formatBytes } from '../../system/words.js'
import { addIdentity, addOrigin, decryptionOf, withExamples } from '../options.js'
import { run } from '../run.js'
import { t } from '../language.js'

export function define(command: Command): void {
  command.argument('<paths...>', t('help.verify-paths')).option('--deep', t('help.verify-deep'))
  addIdentity(addOrigin(command))
  withExamples(command, 'verify sessions.dshpack', 'verify ~/dsh-backup', 'verify ~/.dsh/sessions --deep')

  command.action((paths: string[], flags: { deep?: boolean; origin?: string; identity?: string[] }) =>
    run(
      command,
      (context) => {
        return verify({
          ...flags,
          ...context.common,
          ...decryptionOf(flags, context),
          paths: paths.map((path) => context.input(path)),
        })
      },
      ({ checked, deep, problems }) => ({
        lines: [
          ...checked
            .filter(({ files }) => files > 0)
            .map(({ path, kind, files, size }) =>
              t(deep ? 'cli.verified-deep' : 'cli.verified', {
                path,
                kind: msg(`cli.kind-${kind}`),
                files,
                size: formatBytes(size),
              }),
            ),
          problems.length === 0
            ? { text: t('cli.no-damage'), style: 'green' }
            : t('cli.problems-found', { count: problems.length }),
        ],
        next: !deep && checked.some(({ kind }) => kind === 'logs') && t('cli.after-verify'),
      }),
    ),
  )
}
