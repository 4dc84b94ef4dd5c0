import type { AnyLog } from '../dsh/log/log.js'

/** The ids that occur anywhere in the text of these logs. Every format names a subagent in its parent's log. */
export async function findMentions(logs: AnyLog[], ids: string[]): Promise<Set<string>> {
  const found = new Set<string>()
  if (ids.length === 0) return found
  const overlap = Math.max(...ids.map((id) => Buffer.byteLength(id)))
  for (const log of logs) {
    let text = Buffer.alloc(0)
    for await (const chunk of log.text()) {
      text = Buffer.concat([text.subarray(-overlap), chunk])
      for (const id of ids) if (!found.has(id) && text.includes(id)) found.add(id)
    }
  }
  return found
}
