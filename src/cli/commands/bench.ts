import type { Command } from 'commander'
import { bench, type BenchResult } from '../../jobs/bench/bench.js'
import { formatBytes } from '../../system/words.js'
import { withExamples } from '../options.js'
import { run } from '../run.js'
import { table } from '../terminal/table.js'
import type { Line } from '../terminal/text.js'
import { t } from '../language.js'

/** A bare number is megabytes. NaN for anything that is not a size. */
function parseSize(typed: string): number {
  const [, amount, prefix = 'm', binary] = /^([\d.]+) ?(?:([kmg])(i)?b?)?$/i.exec(typed.trim()) ?? []
  return Number(amount) * (binary ? 1024 : 1000) ** (1 + 'kmg'.indexOf(prefix.toLowerCase()))
}

export function define(command: Command): void {
  command.argument('[files...]', t('help.bench-files')).option('--size <size>', t('help.bench-size'), parseSize)
  withExamples(command, 'bench', 'bench --size 200MB', 'bench session.v4.jsonl.zstd')

  command.action((files: string[], { size }: { size?: number }) =>
    run(
      command,
      ({ common }) => bench({ ...common, files, size }),
      ({ logs }) => ({ lines: logs.flatMap(logLines) }),
    ),
  )
}

function logLines({ path, size, frames, stages }: BenchResult['logs'][number]): Line[] {
  const rows = table(stages, [
    { title: t('cli.column-step'), cell: ({ stage }) => stage },
    { title: 'MB/S', cell: ({ megabytesPerSecond }) => megabytesPerSecond.toFixed(0), align: 'right' },
    { title: t('cli.column-frames'), cell: ({ framesPerSecond }) => framesPerSecond.toFixed(0), align: 'right' },
    {
      title: t('cli.column-of-read'),
      cell: ({ seconds }) => `${((100 * stages[0]!.seconds) / seconds).toFixed(0)}%`,
      align: 'right',
    },
    { title: t('cli.column-memory'), cell: ({ peakMemory }) => formatBytes(peakMemory), align: 'right' },
  ])
  return [t('cli.bench-log', { log: path ?? t('cli.generated-log'), size: formatBytes(size), frames }), ...rows]
}
