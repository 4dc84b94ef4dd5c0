// Orders the titles that the user gave to the copies of a session, in one way on every machine.
import { isDeepStrictEqual } from 'node:util'
import { meaningOf } from '../dsh/log/housekeeping.js'
import type { LogFacts } from '../dsh/log/facts.js'
import type { AnyLog } from '../dsh/log/log.js'

export interface Rename {
  title: string
  /** When it was given, but always later than every title that its log had seen, whatever the clocks said. */
  time: number
}

export function isLater(rename: Rename, other: Rename | undefined): boolean {
  if (!other) return true
  return rename.time === other.time ? rename.title > other.title : rename.time > other.time
}

async function lastRenameIn(log: AnyLog): Promise<Rename | undefined> {
  let last: Rename | undefined
  for await (const event of log.events((type) => type === 'session/title')) {
    const meaning = meaningOf(event, log.version)
    if (meaning.kind !== 'rename') continue
    const time = Number.isSafeInteger(event.time) ? Number(event.time) : 0
    last = { title: meaning.title, time: last ? Math.max(time, last.time + 1) : time }
  }
  return last
}

export async function lastRename(logs: AnyLog[]): Promise<Rename | undefined> {
  let last: Rename | undefined
  for (const log of logs) {
    const rename = await lastRenameIn(log)
    if (rename && isLater(rename, last)) last = rename
  }
  return last
}

/** Whether one event gives all these logs their title, which their facts tell without another reading. */
export async function endInOneTitle(logs: AnyLog[]): Promise<boolean> {
  const titles: LogFacts['title'][] = []
  for (const log of logs) titles.push((await log.facts()).title)
  return titles.every((title) => isDeepStrictEqual(title, titles[0]))
}
