// What every command does around its job: signals, progress, output and the exit status.
import { availableParallelism } from 'node:os'
import { addAbortSignal } from 'node:stream'
import type { Command } from 'commander'
import { msg } from '../messages/message.js'
import { exitStatusOf, hasCode, PackError, reasonOf, toPackError } from '../system/errors.js'
import { preferSmallHeap } from '../system/garbage.js'
import type { JobOptions, Report } from '../system/job.js'
import { language, t } from './language.js'
import { hasReaderLeft, printJson } from './terminal/print.js'
import { ProgressBar } from './terminal/progress.js'
import { type Line, writeLines } from './terminal/text.js'
import type { View } from './view.js'

// With nowhere to say anything, the status still has to be the job's.
process.stderr.on('error', () => {})

type Prompts = typeof import('./terminal/prompts.js')

export interface Context {
  /** To pass to the job. */
  common: JobOptions & { root?: string }
  json: boolean
  /** Absent unless a person is there to answer. */
  prompts?: () => Promise<Prompts>
  /** A path, or standard input for `-`. */
  input(path: string): string | AsyncIterable<Buffer>
}

export function reportFailure(cause: unknown, json: boolean): void {
  const failure = toPackError(cause)
  const { code, exitStatus } = failure
  const { message, hint } = failure.inLanguage(language)
  if (json) printJson({ error: { code, message, hint } })
  writeLines(process.stderr, [{ text: t('cli.error', { message }), style: 'red' }, ...hint.map((line) => `  ${line}`)])
  process.exitCode = exitStatus
}

/** A reader that stops early, such as `head`, is not a failure. */
function reportLostResult(error: Error): void {
  if (hasCode(error, 'EPIPE', 'EOF')) return
  reportFailure(new PackError('file-system', msg('cli.result-lost', { reason: reasonOf(error) })), false)
}

function abortOnSignals(): AbortSignal {
  const controller = new AbortController()
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
    // The first lets the job roll back. The second does not wait; the journal covers that.
    process.on(name, () => (controller.signal.aborted ? process.exit(130) : controller.abort()))
  }
  return controller.signal
}

export async function run<Result extends Report>(
  command: Command,
  job: (context: Context) => Promise<Result>,
  view: (result: Result) => View,
): Promise<void> {
  const { root, json = false } = command.optsWithGlobals<{ root?: string; json?: boolean }>()
  preferSmallHeap()
  // More decoding threads than cores only crowd out the one that feeds them.
  process.env.UV_THREADPOOL_SIZE ??= String(Math.max(2, Math.min(4, availableParallelism())))
  const signal = abortOnSignals()
  const bar = new ProgressBar()
  const prompts = (): Promise<Prompts> => {
    bar.clear()
    return import('./terminal/prompts.js')
  }
  try {
    const result = await job({
      common: { root, signal, language, onProgress: (progress) => bar.update(progress) },
      json,
      get prompts() {
        return !json && process.stdin.isTTY && process.stderr.isTTY ? prompts : undefined
      },
      input: (path) => (path === '-' ? addAbortSignal(signal, process.stdin) : path),
    })
    bar.clear()
    process.exitCode = exitStatusOf(result)
    process.stdout.once('error', reportLostResult)
    if (json) printJson(result)
    else show(result, view(result))
  } catch (error) {
    bar.clear()
    if (!hasReaderLeft()) reportFailure(error, json)
  }
}

function show({ problems, notes }: Report, { lines, next, showsProblems, toStandardError }: View): void {
  writeLines(toStandardError ? process.stderr : process.stdout, lines)
  writeLines(process.stderr, [
    ...notes.map((note): Line => ({ text: t('cli.note', { note }), style: 'dim' })),
    ...(showsProblems ? [] : problems).map(({ message }): Line => ({
      text: t('cli.problem', { message }),
      style: 'yellow',
    })),
    ...(next ? [t('cli.next', { next })] : []),
  ])
}
