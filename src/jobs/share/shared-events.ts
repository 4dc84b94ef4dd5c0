// What becomes of a session's events in a fork that someone else will run.
import type { Event } from '../../dsh/log/rows.js'
import { msg } from '../../messages/message.js'
import { render } from '../../messages/render.js'
import type { Masker } from '../../secrets/masker.js'
import { streamedBlocks } from '../../session/transcript/stream.js'
import { field } from '../../system/json.js'
import { maskedEvents } from './masked-events.js'

const FULL_ACCESS = 'danger-full-access'
const USUAL_ACCESS = 'workspace-write'
/** The model reads it, so it is in the language of DSH's own prompts. */
const NO_INSTRUCTIONS = render(msg('share.no-instructions'), 'en')
const NO_RECALL = render(msg('share.no-recall'), 'en')

/** By attachment id: the members of a reference that change. */
export type ReplacedFiles = ReadonlyMap<unknown, { attachmentId: string; bytes: number }>

/** Each event is changed in its place, and not overruled by a later one, because a fork of the fork may end earlier. */
function limitAccess({ type, data }: Event): void {
  if (!data) return
  if (type === 'permission/preset' && data.preset === FULL_ACCESS) data.preset = USUAL_ACCESS
  if (type === 'sandbox/mode' && data.mode === FULL_ACCESS) data.mode = USUAL_ACCESS
  if (type === 'approval/policy') data.policy = 'ask'
}

function* objectsIn(value: unknown): Generator<object> {
  const pending = [value]
  while (pending.length > 0) {
    const next = pending.pop()
    if (typeof next !== 'object' || next === null) continue
    yield next
    for (const member of Object.values(next)) if (typeof member === 'object') pending.push(member)
  }
}

/** One message holds the user's instructions and the project's. Without a record of them, DSH loads the reader's own. */
function leaveOutInstructions(message: object): void {
  const source = field(message, 'source')
  if (field(source, 'kind') !== 'agent-instructions') return
  Object.assign(message, {
    content: [{ type: 'text', text: NO_INSTRUCTIONS }],
    source: { kind: 'agent-instructions', form: 'instructions', changes: [] },
  })
}

/** DSH copies a session that a prompt mentions into a message that `show` does not print, so the user cannot check it. */
function leaveOutRecall(message: object): void {
  if (field(field(message, 'source'), 'form') === 'recall')
    Object.assign(message, { content: [{ type: 'text', text: NO_RECALL }] })
}

/** The events must be a group of `eventGroups`. They are used up. */
export function sharedEvents(events: Event[], masker: Masker, files: ReplacedFiles): Event[] {
  for (const event of events) limitAccess(event)
  for (const object of objectsIn(events)) {
    leaveOutInstructions(object)
    leaveOutRecall(object)
    Object.assign(object, files.get(field(object, 'attachmentId')))
  }

  const maskedDeltas = new Map<object, Set<string>>()
  for (const { deltas } of streamedBlocks(events)) {
    const texts = masker.maskParts(deltas.map(({ text }) => text))
    for (const [at, { holder, key }] of deltas.entries()) {
      Reflect.set(holder, key, texts[at])
      maskedDeltas.set(holder, (maskedDeltas.get(holder) ?? new Set<string>()).add(String(key)))
    }
  }
  return maskedEvents(events, masker, (holder, key) => maskedDeltas.get(holder)?.has(key) ?? false)
}
