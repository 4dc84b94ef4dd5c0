import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { inRoot, logName, sessionFolder } from '../../dsh/layout.js'
import { readFileHeader } from '../../dsh/log-file.js'
import type { Header } from '../../dsh/log/header.js'
import { decodeFrames } from '../../frames/decode.js'
import { FrameScanner } from '../../frames/scanner.js'
import { msg } from '../../messages/message.js'
import { resolveExisting } from '../../sources/open-source.js'
import { Checksum, checksumOf } from '../../system/checksum.js'
import { type Chunks, drain } from '../../system/chunks.js'
import { PackError } from '../../system/errors.js'
import { type Job, type JobOptions, type Report, runJob } from '../../system/job.js'
import { readFile, statOf } from '../../system/read.js'
import { makeFolder, removeTree, writeFile } from '../../system/write.js'
import { exportSessions } from '../export/export.js'
import { restore } from '../restore/restore.js'
import { Transcript } from './transcript.js'

const DEFAULT_BYTES = 23e6
const MAX_BYTES = 4e9
const RUNS = 3

export interface BenchOptions extends JobOptions {
  /** Compressed logs. With none, a log is generated. */
  files?: string[]
  /** Bytes of the generated log. */
  size?: number
}

export interface StageResult {
  stage: string
  /** The median of three runs. */
  seconds: number
  /** Of the log as it is on disk. */
  megabytesPerSecond: number
  framesPerSecond: number
  /** The process's peak resident memory by the end of this stage, in bytes. */
  peakMemory: number
}

export interface BenchResult extends Report {
  /** `path` is null for a generated log. */
  logs: { path: string | null; size: number; frames: number; stages: StageResult[] }[]
}

/** Times each step on a copy of each log. It writes only to a temporary folder, which it removes. */
export function bench(options: BenchOptions = {}): Promise<BenchResult> {
  return runJob(options, async (job) => {
    const { files = [], size = DEFAULT_BYTES } = options
    if (files.length > 0 && options.size !== undefined) throw new PackError('usage', msg('bench.size-with-files'))
    if (!(size > 0 && size <= MAX_BYTES)) throw new PackError('usage', msg('bench.bad-size'))
    const logs: BenchResult['logs'] = []
    for (const path of files.length > 0 ? files.map(resolveExisting) : [null]) {
      const scratch = fs.mkdtempSync(join(tmpdir(), 'dsh-pack-bench-'))
      try {
        logs.push({ path, ...(await benchLog(await (path ? ownLog(path) : generatedLog(size)), scratch, job)) })
      } finally {
        removeTree(scratch)
      }
    }
    return { logs }
  })
}

interface Subject {
  header: Header
  size: number
  chunks: Chunks
}

function generatedLog(size: number): Subject {
  const header: Header = { type: 'session', version: 0, id: 'session-bench', createdAt: 0, cwd: tmpdir() }
  return { header, size, chunks: new Transcript(header, 1).log(size) }
}

async function ownLog(path: string): Promise<Subject> {
  const stats = statOf(path)!
  const { header, fault } = stats.isFile()
    ? await readFileHeader(path, true)
    : { fault: { cause: msg('bench.not-a-file') } }
  if (!header) throw new PackError('not-a-source', msg('bench.not-a-log', { path, reason: fault.cause }))
  return { header, size: stats.size, chunks: readFile(path) }
}

async function benchLog(
  { header, size: expected, chunks }: Subject,
  scratch: string,
  job: Job,
): Promise<Omit<BenchResult['logs'][number], 'path'>> {
  const [root, output, target] = ['root', 'bench.dshpack', 'restored'].map((name) => join(scratch, name)) as [
    string,
    string,
    string,
  ]
  const file = inRoot(root, `${sessionFolder(header)}/${logName({ version: header.version, compressed: true })}`)
  await makeFolder(dirname(file))
  job.begin('Preparing', expected)
  const { size } = await writeFile(file, job.track(chunks))

  let frames = 0
  const read = (): Chunks => job.track(readFile(file))
  const scan = async (checksum?: Checksum): Promise<void> => {
    const scanner = new FrameScanner({}, checksum)
    for await (const chunk of read()) scanner.push(chunk)
    frames = scanner.result.frames
  }
  const decode = async (): Promise<void> => {
    for await (const { fault } of decodeFrames(read()))
      if (fault)
        throw new PackError(
          'not-a-source',
          msg('bench.damaged', { session: header.id, offset: fault.offset, reason: fault.reason }),
        )
  }
  const { signal } = job
  const work: Record<string, () => Promise<unknown>> = {
    read: () => drain(read()),
    scan: () => scan(),
    checksum: () => checksumOf(read()),
    'scan and checksum': () => scan(new Checksum()),
    decode,
    export: () => exportSessions({ root, selection: { all: true }, output, signal }),
    restore: () => restore({ source: output, root: target, to: scratch, force: true, signal }),
  }

  const timings: Pick<StageResult, 'stage' | 'seconds' | 'peakMemory'>[] = []
  for (const [stage, run] of Object.entries(work)) {
    job.begin(msg('bench.timing', { stage }), RUNS * size)
    const times: number[] = []
    while (times.length < RUNS) {
      removeTree(stage === 'export' ? output : target)
      const start = performance.now()
      await run()
      times.push((performance.now() - start) / 1000)
    }
    timings.push({
      stage,
      seconds: times.sort((a, b) => a - b)[RUNS >> 1]!,
      peakMemory: process.resourceUsage().maxRSS * 1024,
    })
  }
  return {
    size,
    frames,
    stages: timings.map((timing) => ({
      ...timing,
      megabytesPerSecond: size / 1e6 / timing.seconds,
      framesPerSecond: frames / timing.seconds,
    })),
  }
}
