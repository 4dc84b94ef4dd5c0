import { decodeText } from '../../frames/decode.js'
import { type Chunks, type Reading, slice } from '../../system/chunks.js'
import { factsOfHeader, type LogFacts } from './facts.js'
import type { Header } from './header.js'
import type { LogFormat } from '../layout.js'
import { type FactsOptions, readFacts } from './read-facts.js'

/** One generation of a session, wherever it is kept. */
export interface LogCopy extends LogFormat {
  /** Absent if the file's own header is damaged. */
  header: Header | undefined
  /** Where the body starts. */
  headerBytes: number
  size: number
  read(reading?: Reading): Chunks
}

export function bodyOf(log: LogCopy): Chunks {
  return slice(log.read(), log.headerBytes)
}

export function textOf(chunks: Chunks, { compressed }: LogFormat): Chunks {
  return compressed ? decodeText(chunks) : chunks
}

/** Positions that `onRow` sees count from the start of the body's text. */
export function readBodyFacts(log: LogCopy, options: FactsOptions = {}): Promise<LogFacts> {
  return readFacts(bodyOf(log), log, { ...options, after: factsOfHeader(log.headerBytes) })
}

export function startOf(log: LogCopy, size: number): LogCopy {
  return { ...log, size, read: () => slice(log.read(), 0, size) }
}
