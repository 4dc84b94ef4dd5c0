// With memory to spare, V8 lets some 100 MB of garbage pile up, and frees a buffer's bytes only when it collects.
import v8 from 'node:v8'
import vm from 'node:vm'

const COLLECT_EVERY_BYTES = 4 * 1024 * 1024
/** Once this much more is held, buffers have outlived the young generation, and only a full collection frees them. */
const MAX_OLD_BUFFER_BYTES = 16 * 1024 * 1024
/** The heap may grow by this much between full collections, or by a quarter if that is more. */
const HEAP_SLACK_BYTES = 20 * 1024 * 1024
const MIN_GROWTH_PERCENT = 25

type Collect = (options?: { type: 'minor' }) => void

let ownsHeap = false
let collect: Collect | undefined
let bytesSinceCollection = 0
/** The least that buffers have taken since the last full collection. These are in use, so collecting frees none. */
let bytesInUse = 0

/** For the command line, which owns its process. Without this call, the heap is left to the host. */
export function preferSmallHeap(): void {
  ownsHeap = true
  v8.setFlagsFromString('--semi-space-growth-factor=1')
  v8.setFlagsFromString('--heap-growing-percent=60')
  v8.setFlagsFromString('--expose-gc')
}

/** Called for each buffer of a stream. Collecting the young ones takes about a millisecond, and keeps memory flat. */
export function noteAllocation(bytes: number): void {
  bytesSinceCollection += bytes
  if (!ownsHeap || bytesSinceCollection < COLLECT_EVERY_BYTES) return
  bytesSinceCollection = 0
  collect ??= vm.runInNewContext('gc') as Collect
  collect({ type: 'minor' })

  const { used_heap_size: heapBytes, external_memory: bufferBytes } = v8.getHeapStatistics()
  const growthPercent = Math.max(MIN_GROWTH_PERCENT, Math.round((100 * HEAP_SLACK_BYTES) / heapBytes))
  v8.setFlagsFromString(`--heap-growing-percent=${growthPercent}`)
  bytesInUse = Math.min(bytesInUse, bufferBytes)
  if (bufferBytes - bytesInUse < MAX_OLD_BUFFER_BYTES) return
  collect()
  bytesInUse = v8.getHeapStatistics().external_memory
}
