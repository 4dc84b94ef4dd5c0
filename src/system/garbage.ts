// With memory to spare, V8 lets some 100 MB of garbage pile up, and frees a buffer's bytes only when it collects.
import v8 from 'node:v8'
import vm from 'node:vm'

const COLLECT_EVERY_BYTES = 4 * 1024 * 1024
/** Beyond this, buffers have outlived the young generation, and only a full collection frees them. */
const MAX_BUFFER_BYTES = 20 * 1024 * 1024

type Collect = (options?: { type: 'minor' }) => void

let collect: Collect | undefined
let bytesSinceCollection = 0

/** For the command line, which owns its process. Without this call, the heap is left to the host. */
export function preferSmallHeap(): void {
  v8.setFlagsFromString('--semi-space-growth-factor=1')
  v8.setFlagsFromString('--heap-growing-percent=60')
  v8.setFlagsFromString('--expose-gc')
  collect = vm.runInNewContext('gc') as Collect
}

/** For a job that parses every line. It is faster with a young generation that may grow by some 15 MB. */
export function expectMuchGarbage(): void {
  v8.setFlagsFromString('--semi-space-growth-factor=2')
}

/** Called for each buffer of a stream. Collecting the young ones takes about a millisecond, and keeps memory flat. */
export function noteAllocation(bytes: number): void {
  bytesSinceCollection += bytes
  if (!collect || bytesSinceCollection < COLLECT_EVERY_BYTES) return
  bytesSinceCollection = 0
  if (v8.getHeapStatistics().external_memory > MAX_BUFFER_BYTES) collect()
  else collect({ type: 'minor' })
}
