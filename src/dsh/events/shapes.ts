// The parts that several types of event share. event-types.ts puts them together.
import * as z from 'zod/mini'
import { field, fits } from '../../system/json.js'

export const text = z.string()
export const name = z.string().check(z.minLength(1))
export const count = z.int().check(z.nonnegative())
export const positive = z.int().check(z.positive())
export const yes = z.literal(true)
export const anyObject = z.looseObject({})
export const notNull = z.unknown().check(z.refine((value) => value !== null && value !== undefined))
const anyValue = z.nonoptional(z.unknown())

type Members = Record<string, z.ZodMiniType>

function optionals(members: Members): Members {
  return Object.fromEntries(Object.entries(members).map(([key, schema]) => [key, z.optional(schema)]))
}

/** An object with these members and no others. */
export function exactly(required: Members, optional: Members = {}): z.ZodMiniObject {
  return z.strictObject({ ...required, ...optionals(optional) })
}

/** An object with these members, and perhaps others. */
export function atLeast(required: Members, optional: Members = {}): z.ZodMiniObject {
  return z.object({ ...required, ...optionals(optional) })
}

/** An object with just these members, whatever they hold. One whose name ends in `?` may be absent. */
export function named(...names: string[]): z.ZodMiniObject {
  const member = (word: string): [string, z.ZodMiniType] =>
    word.endsWith('?') ? [word.slice(0, -1), z.optional(z.unknown())] : [word, anyValue]
  return z.strictObject(Object.fromEntries(names.map(member)))
}

/** Any value from which a running DSH can read the member `key`, and find there nothing or what `schema` takes. */
export function reading(key: string, schema: z.ZodMiniType): z.ZodMiniType {
  const member = z.optional(schema)
  return notNull.check(z.refine((value) => fits(member, field(value, key))))
}

export function nameOtherThan(names: string[]): z.ZodMiniType {
  return name.check(z.refine((value) => !names.includes(value)))
}

/** One of several objects, told apart by the member `key`. */
export function oneOf(key: string, variants: Record<string, z.ZodMiniObject>): z.ZodMiniType {
  const options = Object.entries(variants).map(([value, variant]) => z.extend(variant, { [key]: z.literal(value) }))
  return z.discriminatedUnion(key, options as unknown as [z.ZodMiniObject])
}

/** A list of earlier events. From v1 on, a run may be given by its two ends. */
const citations = z.array(z.union([count, z.tuple([count, count])]))
const EVERY_EVENT = { type: text, seq: count, time: z.int(), data: anyValue }

export const plainEnvelope = exactly(EVERY_EVENT, { ignorable: yes })
export const openEnvelope = exactly(EVERY_EVENT, { ignorable: yes, sourceEventSeqs: citations, surfaceOp: z.unknown() })

function messageEnvelope(from: string, to: string): z.ZodMiniType {
  const replacement = exactly({ op: z.literal('replace'), [from]: count, [to]: count })
  const surfaceOp = z.union([z.literal('append'), replacement])
  return exactly({ ...EVERY_EVENT, surfaceOp }, { ignorable: yes, sourceEventSeqs: citations })
}

export const messageEnvelopeBeforeV3 = messageEnvelope('start', 'end')
export const messageEnvelopeFromV3 = messageEnvelope('startSeq', 'endSeq')

/** A row of v0 or v1 that stands for a run of `assistant/chunk` events. */
export function packedRow(list: string, required: Members = {}, optional: Members = {}): z.ZodMiniType {
  const run = { turn: count, step: count, index: count, dt: z.array(z.int()), [list]: z.array(text), ...required }
  const hasOneGapLess = (data: Record<string, unknown>): boolean =>
    (data.dt as unknown[]).length + 1 === (data[list] as unknown[]).length
  const data = exactly(run, optional).check(z.refine(hasOneGapLess))
  return exactly({ type: text, seq0: count, time0: z.int(), data })
}

export const STEP = { turn: count, step: count }
export const ROUTE = { provider: name, model: name }

export const usage = exactly(
  { inputTokens: count, outputTokens: count },
  { totalTokens: count, cacheReadTokens: count, cacheWriteTokens: count, reasoningTokens: count },
)

const mediaType = z.enum(['image/png', 'image/jpeg', 'image/webp', 'image/gif'])
const SIZE = { width: positive, height: positive }
const image = exactly(
  { attachmentId: name, mediaType, bytes: count, ...SIZE },
  { name: text, originalDimensions: exactly(SIZE) },
)

const BLOCKS = {
  text: exactly({ text }),
  reasoning: exactly({ text }),
  image: exactly({ attachment: image }),
  file: exactly({ attachment: exactly({ attachmentId: name, name: text, bytes: count }) }),
  'tool-call': exactly({ id: name, name, arguments: text }),
}
export const block = oneOf('type', BLOCKS)
export const blockType = z.enum(Object.keys(BLOCKS))
export const content = z.array(block)

const LOOSE_BLOCKS = {
  text: atLeast({ text }),
  reasoning: atLeast({ text }),
  image: atLeast({ attachment: atLeast({ attachmentId: name }) }),
  'tool-call': atLeast({ name: text, arguments: text }),
}

/** Content as a running DSH needs it. A plugin may bring a type of block of its own, which `other` describes. */
function looseContent(blocks: Record<string, z.ZodMiniObject>, other: z.ZodMiniType): z.ZodMiniType {
  const isOther = z.refine((block) => !Object.hasOwn(blocks, String(field(block, 'type'))))
  return z.array(z.union([oneOf('type', blocks), other.check(isOther)]))
}

export const v0Content = looseContent(LOOSE_BLOCKS, notNull)
export const v4Content = looseContent(LOOSE_BLOCKS, atLeast({ type: nameOtherThan(['tool-result']) }))

const RELAYED = named('form', 'senderSessionId')

/** Who a message of the user's role may come from, in a log that is upgraded. */
export const SOURCES = {
  user: exactly({}, { rpcId: name, clientTimeZone: name }),
  plugin: exactly(
    { plugin: name },
    {
      form: z.enum(['instructions', 'catalog', 'snapshot', 'notice', 'relay', 'recall']),
      sections: z.array(exactly({ name, text })),
      summary: text,
      compactionId: name,
      sourceCommandId: name,
    },
  ).check(
    z.refine(({ form, sections }) => form === undefined || (form === 'snapshot') === (sections !== undefined)),
    z.refine(({ form, summary }) => form === undefined || (form === 'notice') === (summary !== undefined)),
  ),
  model: exactly(ROUTE, { replayState: z.unknown() }),
  tool: exactly({ callId: name }),
  'agent-instructions': named('form', 'changes', 'baseline?', 'baselineIdentity?'),
  'agent-message': RELAYED,
  coordinator: RELAYED,
  goal: named('goalId', 'revision', 'round', 'change?'),
  'session-reference': named('form', 'version', 'references'),
  'skill-catalog': named('form', 'entries', 'update?'),
  'skill-invocation': named('name', 'form'),
  'subagent-report': RELAYED,
  'subagent-settled': named('form', 'summary', 'senderSessionId'),
  'team-message': named('teamId', 'messageId', 'senderId', 'senderName'),
  webhook: named('provider', 'source', 'deliveryId', 'ruleId', 'form', 'summary'),
}
