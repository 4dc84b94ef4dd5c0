// Sessions that DSH refuses for their events, one of each kind that `doctor --fix` mends.
import fs from 'node:fs'
import type { RootBuilder } from '../../fixtures/root-builder.js'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { IMAGE, linesOf } from './roots.js'

const first = (events, type: string) => events.find((event) => event.type === type)

/** Writes a log anew, with its events as `change` leaves them. */
export async function editEvents(path: string, change) {
  const [header, ...events] = await linesOf(path)
  change(events)
  const textOf = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('')
  fs.writeFileSync(path, await encodeFrames([textOf([header]), textOf(events)]))
}

/** The content of every message but the system's, and of each only its text. */
export function messagesIn(events) {
  return events
    .filter(({ type }) => type === 'user/message' || type === 'assistant/message')
    .map(({ data }) => (data.message ?? data).content.map(({ text }) => text).join(''))
}

const oldDescriptor = (transcript) => [
  transcript.event('subagent/descriptor', { version: 2, mode: 'one-shot', provider: 'spawn', label: 'Side task' }),
]

/** As DSH 0.1 writes a subagent: its descriptor comes before its first step. */
export async function addOldSubagent(builder: RootBuilder, cwd: string, parent: string) {
  return builder.session({ cwd, parent, before: oldDescriptor })
}

const titleFromPrompt = (seq: number) => (transcript) => [
  transcript.event('session/title', { title: 'From the prompt', messageSeqs: [seq], source: { kind: 'fallback' } }),
]

function promptBeforeStep(events) {
  const [turn, step, prompt] = events
  events.splice(0, 3, turn, { ...prompt, seq: 1 }, { ...step, seq: 2 })
}

/** A converter's log: it has no system message, and so every later event comes one sooner. */
function withoutSystemMessage(events) {
  events.splice(events.indexOf(first(events, 'system/message')), 1)
  for (const [seq, event] of events.entries()) {
    event.seq = seq
    if (event.data.throughSeq) event.data.throughSeq = seq - 1
  }
}

/** `at` is where the closers land: a second DSH wrote them for the last turn, as if it had only just begun. */
const overlap = (at: number) => (events) => {
  const index = events.findLastIndex(({ type }) => type === 'turn/start')
  const { seq, time, data } = events[index]
  const closers = [
    { type: 'turn/end', seq: seq + 1, time, data: { ...data, reason: { kind: 'interrupted' } } },
    { type: 'session/end-seed', seq: seq + 2, time, data: {} },
  ]
  events.splice(index + at, 0, ...closers)
}

const wrongMediaType = (events) =>
  (first(events, 'user/message').data.content.at(-1).attachment.mediaType = 'image/jpeg')
const pluginEvent = (extra) => (transcript) => [transcript.event('myplugin/status', { busy: false }, extra)]

/** `code` is the finding on a home of 0.2. `in01` is the finding on a home of 0.1, if it has one. */
export const REFUSED = [
  { name: "a plugin's ignorable event", code: 'refused-upgrade', spec: { then: pluginEvent({ ignorable: true }) } },
  {
    name: 'an extra member',
    code: 'refused-upgrade',
    change: (events) => (first(events, 'step/end').data.origin = 'default'),
  },
  {
    name: 'an unknown source',
    code: 'refused-upgrade',
    change: (events) => (first(events, 'user/message').data.source = { kind: 'instruction-hint', plugin: 'x' }),
  },
  {
    name: 'a prompt before its step',
    code: 'refused-upgrade',
    spec: { then: titleFromPrompt(1) },
    change: promptBeforeStep,
  },
  {
    name: 'a reply that leaves out a chunk',
    code: 'refused-upgrade',
    change: (events) => first(events, 'assistant/message').sourceEventSeqs.pop(),
  },
  {
    name: 'no system message',
    code: 'refused-event',
    spec: { version: 4, then: titleFromPrompt(2) },
    change: withoutSystemMessage,
  },
  { name: 'closers before the live events', code: 'seq-overlap', in01: 'seq-overlap', change: overlap(1) },
  { name: 'closers after the live events', code: 'seq-overlap', spec: { version: 4 }, change: overlap(3) },
  {
    name: 'a wrong media type',
    code: 'media-type',
    in01: 'media-type',
    spec: { image: IMAGE },
    change: wrongMediaType,
  },
  { name: 'a wrong media type in v4', code: 'media-type', spec: { version: 4, image: IMAGE }, change: wrongMediaType },
]

export async function addRefused(builder: RootBuilder, cwd: string, { spec = {}, change = undefined }) {
  const session = await builder.session({ cwd, ...spec })
  if (change) await editEvents(session.path, change)
  return session
}
