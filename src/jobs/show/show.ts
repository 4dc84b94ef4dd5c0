import { msg } from '../../messages/message.js'
import type { Entry } from '../../session/transcript/entry.js'
import type { SessionInfo } from '../../sources/describe.js'
import { PackError } from '../../system/errors.js'
import { type Report, runJob } from '../../system/job.js'
import { type ConversationOptions, sectionsOf, withConversation } from './conversation.js'
import { markdownOf } from './markdown.js'

/** Give one of the two listeners. The job waits for it, so a conversation of any length takes little memory. */
export interface ShowOptions extends ConversationOptions {
  /** Gets the Markdown, piece by piece. */
  onMarkdown?: (text: string) => void | Promise<void>
  onEntry?: (entry: Entry, session: SessionInfo) => void | Promise<void>
}

export interface ShowResult extends Report {
  /** The session, then its subagents. */
  sessions: SessionInfo[]
}

/** Reads a conversation, from the root or from any source. */
export function showSession(options: ShowOptions): Promise<ShowResult> {
  const { onMarkdown, onEntry } = options
  return runJob(options, (job) => {
    if (!onMarkdown === !onEntry) throw new PackError('usage', msg('show.one-listener'))
    return withConversation(options, job, async (conversation) => {
      const sections = sectionsOf(conversation, options, job)
      if (onMarkdown) for await (const text of markdownOf(sections, job)) await onMarkdown(text)
      if (onEntry) {
        for (const { session, entries } of sections)
          for await (const batch of entries) for (const entry of batch) await onEntry(entry, session)
      }
      return { sessions: sections.map(({ session }) => session) }
    })
  })
}
