import type { LogFacts } from './facts.js'
import type { Log } from './log.js'

/**
 * The log without the zeros that a power cut leaves at the end of a file, if they are all that is wrong with it. Half
 * a frame before them stays, as a torn tail.
 */
export async function trimPadding(log: Log, { fault }: LogFacts): Promise<Log | undefined> {
  if (!fault) return undefined
  let offset = 0
  let size = fault.offset
  for await (const chunk of log.read()) {
    const last = chunk.findLastIndex((byte) => byte !== 0)
    if (last >= 0) size = Math.max(size, offset + last + 1)
    offset += chunk.length
  }
  const trimmed = log.start(size)
  // A corrupt frame whose checksum happens to end in zeros is not padded.
  const isPadded = size === fault.offset ? size < log.size : log.size - size > 4
  return isPadded && !(await trimmed.facts()).fault ? trimmed : undefined
}
