import type { KnownLog } from '../../dsh/storage/cache-record.js'
import type { LogFacts } from '../../dsh/log/facts.js'
import type { Header } from '../../dsh/log/header.js'
import { readBodyFacts } from '../../dsh/log/log-copy.js'
import type { Generation } from './settle.js'

/** A session as it will be once its logs are repaired. */
export interface Session {
  /** Of the highest generation. */
  header: Header
  /** Lowest first. */
  generations: (Generation & { facts?: LogFacts; written?: KnownLog })[]
  /** The one of them that this home's DSH reads. */
  read: Generation
  /** A log that a record may have been made from is gone or replaced by another history. */
  outdatesCache?: boolean
}

export async function factsOf(generation: Session['generations'][number]): Promise<LogFacts> {
  generation.facts ??= await readBodyFacts(generation.log)
  return generation.facts
}

export async function knownLogsOf({ generations }: Session): Promise<KnownLog[]> {
  const logs: KnownLog[] = []
  for (const generation of generations) {
    const { header, facts } = generation.written ?? { header: generation.log.header!, facts: await factsOf(generation) }
    logs.push({ header, facts, copy: generation.log })
  }
  return logs
}
