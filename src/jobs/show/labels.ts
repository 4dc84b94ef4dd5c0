// The words around a conversation, which are the same in Markdown and in HTML.
import { shortId } from '../../dsh/layout.js'
import { msg } from '../../messages/message.js'
import type { AttachmentPart, Entry } from '../../session/transcript/entry.js'
import { formatTime } from '../../system/dates.js'
import type { Job } from '../../system/job.js'
import type { Section } from './conversation.js'

export function headingOf({ session, isHead }: Section, job: Job): string {
  const title = session.title ?? job.say(msg('cli.untitled'))
  return isHead ? title : job.say(msg('show.subagent', { title }))
}

export function detailsOf({ session }: Section): string {
  return [shortId(session.id), session.workspace, formatTime(session.lastUsed)].filter(Boolean).join(' · ')
}

export function labelOf({ kind, time, tool, status }: Entry, job: Job): string {
  const words = [
    job.say(msg(`transcript.kind-${kind}`)),
    tool,
    status && job.say(msg(`transcript.status-${status}`)),
    kind === 'prompt' && time !== null && formatTime(time),
  ]
  return words.filter(Boolean).join(' · ')
}

export function attachmentLabel({ type, name, sha256 }: AttachmentPart, job: Job): string {
  return job.say(msg(`transcript.${type}`, { name: name ?? sha256.slice(0, 8) }))
}

/** A call's arguments, one under the other. */
export function argumentsText(entry: Entry): string {
  const lines = (entry.arguments ?? []).map(({ name, text }) => {
    if (name === '') return text
    return text.includes('\n') ? `${name}:\n${text.replace(/^/gm, '  ')}` : `${name}: ${text}`
  })
  return lines.join('\n')
}
