// With memory to spare, V8 lets some 100 MB of garbage pile up, and frees a buffer's bytes only when it collects.
import v8 from 'node:v8'
import vm from 'node:vm'

const COLLECT_EVERY_BYTES = 4 * 1024 * 1024
/** By now the young generation has grown to a few megabytes, which is enough. */
const SETTLE_AFTER_BYTES = 600 * 1024
/** Beyond this, buffers have outlived the young generation, and only a full collection frees them. */
const MAX_BUFFER_BYTES = 28 * 1024 * 1024

type Collect = (options?: { type: 'minor' }) => void

let ownsHeap = false
let bytesSinceCollection = 0
let collect: Collect | undefined

/** For the command line, which owns its process. Without this call, the heap is left to the host. */
export function preferSmallHeap(): void {
  ownsHeap = true
}

/** Called for each buffer of a stream. Collecting the young ones takes about a millisecond, and keeps memory flat. */
export function noteAllocation(bytes: number): void {
  if (!ownsHeap) return
  bytesSinceCollection += bytes
  if (bytesSinceCollection < SETTLE_AFTER_BYTES) return
  collect ??= takeOverHeap()
  if (bytesSinceCollection < COLLECT_EVERY_BYTES) return
  bytesSinceCollection = 0
  if (v8.getHeapStatistics().external_memory > MAX_BUFFER_BYTES) collect()
  else collect({ type: 'minor' })
}

/** Put off until there is real work, because Node loads its own modules more slowly once a flag has changed. */
function takeOverHeap(): Collect {
  v8.setFlagsFromString('--semi-space-growth-factor=1')
  v8.setFlagsFromString('--heap-growing-percent=60')
  v8.setFlagsFromString('--expose-gc')
  return vm.runInNewContext('gc') as Collect
}
