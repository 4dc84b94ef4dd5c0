// With memory to spare, V8 lets some 100 MB of garbage pile up, and frees a buffer's bytes only when it collects.
import module from 'node:module'

const COLLECT_EVERY_BYTES = 4 * 1024 * 1024
/** By now the young generation has grown to a few megabytes, which is enough. */
const SETTLE_AFTER_BYTES = 600 * 1024
/** Beyond this, buffers have outlived the young generation, and only a full collection frees them. */
const MAX_BUFFER_BYTES = 28 * 1024 * 1024

const load = module.createRequire(import.meta.url)
const v8 = (): typeof import('node:v8') => load('node:v8') as typeof import('node:v8')
let allocated = 0
let isHeapToSettle = false
let collect: ((options?: { type: 'minor' }) => void) | undefined

function setFlags(...flags: string[]): void {
  for (const flag of flags) v8().setFlagsFromString(flag)
}

function findCollector(): NonNullable<typeof collect> {
  setFlags('--expose-gc')
  const collector = (load('node:vm') as typeof import('node:vm')).runInNewContext('gc') as NonNullable<typeof collect>
  setFlags('--no-expose-gc')
  return collector
}

/** For the command line, which owns its process. It takes effect once there is real work, since it slows the start. */
export function preferSmallHeap(): void {
  isHeapToSettle = true
}

/** Called for each buffer of a stream. Collecting the young ones takes about a millisecond, and keeps memory flat. */
export function noteAllocation(bytes: number): void {
  allocated += bytes
  if (isHeapToSettle && allocated >= SETTLE_AFTER_BYTES) {
    isHeapToSettle = false
    setFlags('--semi-space-growth-factor=1', '--heap-growing-percent=60')
  }
  if (allocated < COLLECT_EVERY_BYTES) return
  allocated = 0
  collect ??= findCollector()
  if (v8().getHeapStatistics().external_memory > MAX_BUFFER_BYTES) collect()
  else collect({ type: 'minor' })
}
