// A conversation as people wrote and read it, whatever the format of its log.

export interface TextPart {
  type: 'text'
  text: string
}

export interface AttachmentPart {
  type: 'image' | 'file'
  sha256: string
  name: string | null
}

export type Part = TextPart | AttachmentPart

export type EntryKind =
  | 'title'
  | 'prompt'
  /** A slash command. */
  | 'command'
  | 'reply'
  | 'reasoning'
  | 'tool-call'
  | 'tool-result'
  /** What a subagent, a background job or a plugin told the agent. */
  | 'notice'
  /** What the agent kept of earlier turns when they were compacted. */
  | 'summary'
  /** The error that ended a turn. */
  | 'failure'
  /** A part of the log that cannot be read. Its text says why. */
  | 'gap'

export interface Entry {
  kind: EntryKind
  /** Milliseconds since 1970. */
  time: number | null
  parts: Part[]
  /** Of a call or a result. */
  tool?: string
  /** A call's arguments, each with its path, such as `edits.0.text`. */
  arguments?: { name: string; text: string }[]
  /** A tool that failed, or a reply that was cut off. */
  status?: 'failed' | 'unfinished'
}

const WORKINGS = new Set<EntryKind>(['reasoning', 'tool-call', 'tool-result', 'notice', 'summary'])

/** Whether it is what the agent did on its way to a reply, which DSH shows folded. */
export function isWorking({ kind }: Entry): boolean {
  return WORKINGS.has(kind)
}

export function textsOf({ parts }: Entry): string[] {
  return parts.filter((part) => part.type === 'text').map(({ text }) => text)
}
