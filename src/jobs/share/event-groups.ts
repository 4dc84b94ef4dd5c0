import { Gap } from '../../dsh/log/events.js'
import type { Log } from '../../dsh/log/log.js'
import type { Event } from '../../dsh/log/rows.js'
import { endsStream, isStreamRow } from '../../session/transcript/stream.js'
import type { Job } from '../../system/job.js'

/** Every event of a log, in groups that each hold all of at most one stream, so that its text can be put together. */
export async function* eventGroups(log: Log, onGap: (gap: Gap) => void, job: Job): AsyncGenerator<Event[]> {
  let streaming: Event[] = []
  for await (const lines of log.lines()) {
    for (const line of lines) {
      const event = line instanceof Gap ? line : line.parse()
      if (event instanceof Gap) {
        onGap(event)
        continue
      }
      if (streaming.length > 0 && endsStream(event.type)) {
        yield streaming
        streaming = []
      }
      if (streaming.length > 0 || isStreamRow(event.type)) streaming.push(event)
      else yield [event]
    }
    await job.advance()
  }
  if (streaming.length > 0) yield streaming
}
