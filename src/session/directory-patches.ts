// Finds the frames of a log that name a working directory, and encodes them again with another.
import { isDirectoryEvent } from '../dsh/log/facts.js'
import { NEWLINE } from '../dsh/log/lines.js'
import { type AnyLog, textOf } from '../dsh/log/log.js'
import { parseEvent } from '../dsh/log/rows.js'
import { decodeFrames, decodeSingly } from '../frames/decode.js'
import type { Chunks } from '../system/chunks.js'
import { jsonBytes } from '../system/json.js'
import { encodeLines, type Patch, patched, shifted } from './patch.js'

export type MapDirectory = (folder: string) => string

/** A place where both a frame and a line start. */
interface Cut {
  /** In the body's bytes. */
  offset: number
  /** In the body's text. */
  position: number
}

/** The patches of the body's text. */
async function linePatches(log: AnyLog, mapDirectory: MapDirectory): Promise<Patch[]> {
  const patches: Patch[] = []
  const { fault } = await log.scan({
    onRow: ({ type }, line) => {
      const event = isDirectoryEvent(type) ? parseEvent(line) : undefined
      if (typeof event?.data?.cwd !== 'string') return
      const cwd = mapDirectory(event.data.cwd)
      if (cwd === event.data.cwd) return
      const replacement = jsonBytes({ ...event, data: { ...event.data, cwd } })
      const start = line.position - (line.end - line.start)
      patches.push({ start, end: line.position + 1, replace: () => [replacement] })
    },
  })
  return fault ? [] : patches
}

/** The nearest cuts around each of these lines, among others, and last the body's end. */
async function* cutsAround(log: AnyLog, lines: Patch[]): AsyncGenerator<Cut> {
  let position = 0
  let lastOffset = -1
  let endsLine = true
  for await (const decoded of decodeFrames(log.body())) {
    if (decoded.fault) break
    const textEnd = position + decoded.text.length
    const isPatched = lines.some(({ start, end }) => start < textEnd && end > position)
    for await (const piece of isPatched && decoded.batch ? decodeSingly(decoded.batch) : [decoded]) {
      if (piece.fault || piece.text.length === 0) continue
      if (endsLine && piece.offset !== lastOffset) yield { offset: piece.offset, position }
      lastOffset = piece.offset
      position += piece.text.length
      endsLine = piece.text.at(-1) === NEWLINE
    }
  }
  yield { offset: log.size - log.headerBytes, position }
}

function framePatch(log: AnyLog, from: Cut, to: Cut, lines: Patch[]): Patch {
  const within = shifted(lines, -from.position)
  const replace = (frames: Chunks): Chunks => encodeLines(patched(textOf(frames, log), within), true)
  return { start: from.offset, end: to.offset, replace }
}

/**
 * The patches of a log's body that map every directory change. An event appended at the end would not do: a fork that
 * is cut before it would work in the old folder.
 */
export async function directoryPatches(log: AnyLog, mapDirectory: MapDirectory): Promise<Patch[]> {
  const lines = await linePatches(log, mapDirectory)
  if (lines.length === 0 || !log.compressed) return lines

  const patches: Patch[] = []
  let from: Cut = { offset: 0, position: 0 }
  for await (const to of cutsAround(log, lines)) {
    const between = lines.filter(({ start }) => start >= from.position && start < to.position)
    if (between.length > 0) patches.push(framePatch(log, from, to, between))
    from = to
  }
  return patches
}
