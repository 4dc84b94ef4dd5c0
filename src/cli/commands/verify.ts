import type { Command } from 'commander'
import { verify } from '../../jobs/verify/verify.js'
import { count, formatBytes } from '../../system/words.js'
import { addIdentity, addOrigin, decryptionOf, withExamples } from '../options.js'
import { run } from '../run.js'

export function define(command: Command): void {
  command
    .argument('<paths...>', 'what to check; - is an archive on standard input')
    .option('--deep', 'also decode every frame')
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
            .map(
              ({ path, kind, files, size }) =>
                `${path} (${kind}): read all of ${count(files, 'file')}, ${formatBytes(size)}${deep ? ', and decoded the logs' : ''}.`,
            ),
          problems.length === 0
            ? { text: 'No damage found.', style: 'green' }
            : `Found ${count(problems.length, 'problem')}.`,
        ],
        next:
          !deep &&
          checked.some(({ kind }) => kind === 'logs') &&
          'Only the framing of bare logs was checked. --deep also finds a flipped bit inside a frame.',
      }),
    ),
  )
}
