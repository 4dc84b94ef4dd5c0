import type { Command } from 'commander'
import { bench, type BenchResult } from '../../jobs/bench/bench.js'
import { count, formatBytes } from '../../system/words.js'
import { withExamples } from '../options.js'
import { run } from '../run.js'
import { table } from '../terminal/table.js'
import type { Line } from '../terminal/text.js'

/** A bare number is megabytes. NaN for anything that is not a size. */
function parseSize(typed: string): number {
  const [, amount, prefix = 'm', binary] = /^([\d.]+) ?(?:([kmg])(i)?b?)?$/i.exec(typed.trim()) ?? []
  return Number(amount) * (binary ? 1024 : 1000) ** (1 + 'kmg'.indexOf(prefix.toLowerCase()))
}

export function define(command: Command): void {
  command
    .argument('[files...]', 'logs to time (default: a generated one)')
    .option('--size <size>', 'of the generated log (default: 23MB)', parseSize)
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
    { title: 'STEP', cell: ({ stage }) => stage },
    { title: 'MB/S', cell: ({ megabytesPerSecond }) => megabytesPerSecond.toFixed(0), align: 'right' },
    { title: 'FRAMES/S', cell: ({ framesPerSecond }) => framesPerSecond.toFixed(0), align: 'right' },
    {
      title: 'OF READ SPEED',
      cell: ({ seconds }) => `${((100 * stages[0]!.seconds) / seconds).toFixed(0)}%`,
      align: 'right',
    },
    { title: 'PEAK MEMORY SO FAR', cell: ({ peakMemory }) => formatBytes(peakMemory), align: 'right' },
  ])
  return [
    `${path ?? 'A generated log'}: ${formatBytes(size)}, ${count(frames, 'frame')}. Every step includes reading it from the page cache.`,
    ...rows,
  ]
}
