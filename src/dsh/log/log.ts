import { decodeText } from '../../frames/decode.js'
import { CHUNK_BYTES } from '../../system/buffers.js'
import { type Chunks, collect, concat, type Reading, slice } from '../../system/chunks.js'
import type { Job } from '../../system/job.js'
import type { SourceFile } from '../../system/source-file.js'
import type { LogFormat } from '../layout.js'
import { eventsIn, linesIn, type LogLine, type TypeFilter } from './events.js'
import { factsOfHeader, isCurrent, type LogFacts, shiftedFacts } from './facts.js'
import { encodeHeader, type Header, readHeader } from './header.js'
import { type FactsOptions, readFacts } from './read-facts.js'
import type { Event } from './rows.js'

export interface LogParts<OwnHeader> extends LogFormat {
  path: string
  header: OwnHeader
  headerBytes: number
  size: number
  read: (reading?: Reading) => Chunks
  /** Those that were recorded for these bytes. */
  facts?: LogFacts
}

export interface ScanOptions extends FactsOptions {
  /** Gets the progress. */
  job?: Job
}

/** A log whose own header may be damaged. */
export type AnyLog = Log<Header | undefined>

/** One generation of a session: in a root, an archive or a repository, or made from another log. It never changes. */
export class Log<OwnHeader extends Header | undefined = Header> implements SourceFile, LogFormat {
  readonly path: string
  readonly version: number
  readonly compressed: boolean
  readonly header: OwnHeader
  /** Where the body starts. */
  readonly headerBytes: number
  readonly size: number
  readonly #read: (reading?: Reading) => Chunks
  readonly #recorded: LogFacts | undefined
  #scanned: LogFacts | undefined

  constructor(parts: LogParts<OwnHeader>) {
    this.path = parts.path
    this.version = parts.version
    this.compressed = parts.compressed
    this.header = parts.header
    this.headerBytes = parts.headerBytes
    this.size = parts.size
    this.#read = parts.read
    this.#recorded = parts.facts
  }

  read(reading?: Reading): Chunks {
    return this.#read(reading)
  }

  body(reading?: Reading): Chunks {
    return slice(this.read(reading), this.headerBytes)
  }

  /** The decoded body, as far as it decodes. */
  text(): Chunks {
    return textOf(this.body(), this)
  }

  /** The lines of the body, and a gap for whatever cannot be read. Those of other types than the wanted cost little. */
  lines(isWanted: TypeFilter = () => true): AsyncGenerator<LogLine[]> {
    return linesIn(this.body(), this.compressed, isWanted)
  }

  /** The same, parsed and with no word of gaps. It is for a log whose facts show it to be whole. */
  events(isWanted?: TypeFilter): AsyncGenerator<Event> {
    return eventsIn(this.lines(isWanted))
  }

  /** What is known without reading. Facts that an older dsh-pack recorded are good enough to show, but not to act on. */
  get knownFacts(): LogFacts | undefined {
    return this.#scanned ?? this.#recorded
  }

  /** Decodes the log, unless its facts are known and of today's version. */
  async facts(job?: Job): Promise<LogFacts> {
    const known = this.knownFacts
    return known && isCurrent(known) ? known : this.scan({ job })
  }

  /** Decodes the body, or what comes `after` a start of it, whatever is known. Positions count from there. */
  async scan({ job, after = factsOfHeader(this), ...options }: ScanOptions = {}): Promise<LogFacts> {
    const rest = slice(this.read(), after.size)
    const tracked = job ? job.track(rest) : rest
    const body = this.size <= CHUNK_BYTES ? [await collect(tracked)] : tracked
    const facts = await readFacts(body, this, { ...options, after })
    if (options.thorough || !this.#scanned) this.#scanned = facts
    return facts
  }

  /** A log that differs in these parts. It inherits no facts. */
  with(changes: Partial<LogParts<OwnHeader>>): Log<OwnHeader> {
    const { path, version, compressed, header, headerBytes, size } = this
    return new Log({ path, version, compressed, header, headerBytes, size, read: this.#read, ...changes })
  }

  /**
   * Describes the copy that was made of this log, by the facts that were learnt on the way. The log may have grown by
   * then, and the result still reads the bytes that were found first, so it is for reports and catalogs only.
   */
  withFacts(facts: LogFacts): Log<OwnHeader> {
    return facts === this.knownFacts ? this : this.with({ size: facts.size, facts })
  }

  /** Its first `size` bytes. */
  start(size: number): Log<OwnHeader> {
    return this.with({ size, read: () => slice(this.read(), 0, size) })
  }

  /** The same body under another header. */
  async withHeader(header: Header): Promise<Log> {
    const { path, compressed, knownFacts } = this
    const start = await encodeHeader(header, compressed)
    const growth = start.length - this.headerBytes
    return new Log({
      path,
      version: header.version,
      compressed,
      header,
      headerBytes: start.length,
      size: this.size + growth,
      read: (reading) => concat([start], this.body(reading)),
      facts: knownFacts && header.version === this.version ? shiftedFacts(knownFacts, growth) : undefined,
    })
  }

  /** The same header over another body, which is read once here for its size. */
  async withBody(body: () => Chunks): Promise<Log<OwnHeader>> {
    let size = this.headerBytes
    for await (const chunk of body()) size += chunk.length
    const start = await collect(slice(this.read(), 0, this.headerBytes))
    return this.with({ size, read: () => concat([start], body()) })
  }
}

/** A log that is made in memory. `path` names where its content comes from. */
export async function makeLog(path: string, header: Header, compressed: boolean, body: () => Chunks): Promise<Log> {
  const start = await encodeHeader(header, compressed)
  const size = start.length
  const empty = new Log({
    path,
    version: header.version,
    compressed,
    header,
    headerBytes: size,
    size,
    read: () => [start],
  })
  return empty.withBody(body)
}

export function hasHeader<Found extends AnyLog>(log: Found): log is Log & Found {
  return log.header !== undefined
}

/** Whether these bytes start with the header that the log is said to have. */
export async function startsWithHeader(start: Buffer, { header, headerBytes, compressed }: Log): Promise<boolean> {
  const found = await readHeader(start.subarray(0, headerBytes), compressed, header)
  if (found.headerBytes !== headerBytes) return false
  return found.header === header || JSON.stringify(found.header) === JSON.stringify(header)
}

export function textOf(chunks: Chunks, { compressed }: LogFormat): Chunks {
  return compressed ? decodeText(chunks) : chunks
}
