// What the user is asked when both copies of a session have turns of their own.
import type { AnyLog } from '../../dsh/log/log.js'

export const CONFLICT_CHOICES = ['keep', 'replace', 'both'] as const
export type OnConflict = (typeof CONFLICT_CHOICES)[number]

const PROMPTS_SHOWN = 3
const MAX_PROMPT_LENGTH = 200

export interface Prompt {
  time: number
  text: string
}

export interface Conflict {
  id: string
  title: string | null
  /** The machine that the other copy comes from. */
  host: string
  /** The starts of each copy's last prompts, oldest first. */
  here: Prompt[]
  there: Prompt[]
}

interface UserMessage {
  source?: { kind?: unknown } | null
  content?: unknown
}

export async function lastPrompts(log: AnyLog | undefined): Promise<Prompt[]> {
  const prompts: Prompt[] = []
  for await (const { time = 0, data } of log?.events((type) => type === 'user/message') ?? []) {
    const { source, content }: UserMessage = data ?? {}
    if (source?.kind !== 'user' || !Array.isArray(content)) continue
    const texts = (content as ({ text?: unknown } | null)[]).map((part) => part?.text)
    const text = texts.filter((each) => typeof each === 'string').join(' ')
    prompts.push({ time, text: text.slice(0, MAX_PROMPT_LENGTH) })
    if (prompts.length > PROMPTS_SHOWN) prompts.shift()
  }
  return prompts
}
