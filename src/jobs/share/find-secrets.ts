import { isImage } from '../../dsh/attachments.js'
import { SecretCollector } from '../../secrets/collector.js'
import { SecretScanner } from '../../secrets/scanner.js'
import type { Secret } from '../../secrets/secret.js'
import { streamedBlocks } from '../../session/transcript/stream.js'
import type { Job } from '../../system/job.js'
import type { Conversation } from '../show/conversation.js'
import { attachedText } from './attached-text.js'
import { eventGroups } from './event-groups.js'

/**
 * It reads everything, also what will not be shared: a password that is named as one in a subagent's log may stand
 * bare in its parent's. The user's own credentials all count, since a log may hold only a piece of one.
 */
export async function findSecrets({ source, members }: Conversation, roots: string[], job: Job): Promise<Secret[]> {
  const scanner = new SecretScanner(...roots)
  const collector = new SecretCollector(scanner)
  for (const { log, info } of members) {
    await collector.add([log.header, info])
    // What cannot be read here cannot be read for the file either, and is reported then.
    for await (const events of eventGroups(log, () => {}, job)) {
      const blocks = streamedBlocks(events)
      // A delta by itself may look like a shorter secret.
      for (const { deltas } of blocks) for (const { holder, key } of deltas) Reflect.set(holder, key, '')
      await collector.add([events, blocks.map(({ text }) => text)])
    }
    for (const ref of (await log.facts()).attachments) {
      const file = isImage(ref) ? undefined : await source.attachment(ref)
      if (typeof file === 'object') await collector.add((await attachedText(file))?.text)
    }
  }
  return [...scanner.own, ...(await collector.finish())]
}
