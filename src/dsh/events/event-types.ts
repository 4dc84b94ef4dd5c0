// Every type of event that DSH knows, and what each of its readers demands of one.
import * as z from 'zod/mini'
import { field, fits } from '../../system/json.js'
import {
  anyObject,
  atLeast,
  block,
  blockType,
  content,
  count,
  exactly,
  name,
  named,
  nameOtherThan,
  notNull,
  oneOf,
  packedRow,
  positive,
  reading,
  ROUTE,
  SOURCES,
  STEP,
  text,
  usage,
  v0Content,
  v4Content,
  yes,
} from './shapes.js'

export interface EventType {
  /** The first and the last format version that has it. */
  from?: number
  until?: number
  /** Whether it is a message of the conversation. */
  isMessage?: boolean
  /** The whole row, if it is not one event. */
  row?: z.ZodMiniType
  /** Its `data` in v0 to v2, for 0.2 to upgrade the log. This reader takes no member that it does not know. */
  upgrade?: z.ZodMiniType
  /** Its `data` in v0, for 0.1. */
  v0?: z.ZodMiniType
  /** Its `data` in v4, for 0.2. */
  v4?: z.ZodMiniType
  /** Stands for `v0` and `v4` where they are the same. */
  running?: z.ZodMiniType
}

const is = z.literal
const from = (kind: string, members = {}): z.ZodMiniType => atLeast({ kind: is(kind), ...members })
const anyList = z.array(z.unknown())

function exactMessage(role: string, source: z.ZodMiniType, blocks: z.ZodMiniType = content): z.ZodMiniType {
  return exactly({ id: name, role: is(role), source, content: blocks })
}

function v0Message(role: string, source: z.ZodMiniType, blocks: z.ZodMiniType = v0Content): z.ZodMiniObject {
  return atLeast({ id: name, role: is(role), source, content: blocks })
}

function v4Message(role: string, source: z.ZodMiniType): z.ZodMiniObject {
  return v0Message(role, source, v4Content)
}

const exactPrompt = exactMessage('user', oneOf('kind', SOURCES))
const exactResult = exactly({ type: is('tool-result'), toolCallId: name, content }, { isError: z.boolean() })
const tokens = atLeast({ inputTokens: z.nullable(count), outputTokens: z.nullable(count) })
const stream = z.array(
  z.union([atLeast({ type: is('chunk'), chunk: anyObject }), atLeast({ type: nameOtherThan(['chunk']) })]),
)
const v4Source = atLeast({ kind: nameOtherThan(['plugin']) })
const failure = exactly(
  { message: name, code: name },
  { status: count, providerRetryAfterMs: z.number(), requestId: name },
)

const SPLICE = { target: z.enum(['next-turn', 'next-step']), start: count }
const REQUEST_REASON = z.enum(['initial', 'resume', 'change', 'series'])
const adapterDefaults = exactly({}, { reasoningEffort: yes, maxTokens: yes })

/** A setting that is marked as the adapter's default must be there. */
const hasItsDefaults = z.refine<Record<string, unknown>>(({ config, adapterDefaults }) =>
  Object.keys(adapterDefaults ?? {}).every((key) => field(config, key) !== undefined),
)
const config = atLeast(ROUTE, { reasoningEffort: name, maxTokens: z.unknown() })
const v0Request = atLeast({ config }, { adapterDefaults, tools: notNull }).check(hasItsDefaults)
const v4Request = atLeast(
  { config },
  {
    adapterDefaults: adapterDefaults.check(z.refine((marks) => Object.keys(marks).length > 0)),
    tools: z.array(anyObject).check(z.minLength(1)),
    system: z.never(),
  },
).check(hasItsDefaults)
const exactRequest = exactly(
  {
    config: exactly(ROUTE, {
      reasoningEffort: name,
      temperature: z.number(),
      maxTokens: positive,
      stop: z.array(text),
    }),
  },
  { adapterDefaults, system: text, tools: z.array(exactly({ name, description: text, parameters: anyObject })) },
).check(hasItsDefaults)

const chunk = oneOf('type', {
  'block-start': atLeast({ blockType }),
  'text-delta': atLeast({ index: count, text }),
  'reasoning-delta': atLeast({ index: count, text }),
  'tool-call-delta': atLeast({ index: count, id: text, argumentsDelta: text }, { name: text }),
  'block-end': atLeast({ block }),
  usage: atLeast({}),
  finish: atLeast({}),
})

const v0Chunk = notNull.check(
  z.refine((value) => field(value, 'type') !== 'usage' || fits(tokens, field(value, 'usage'))),
)

const PLAIN_ENDINGS = ['completed', 'blocked', 'max-tokens', 'interrupted']
const ending = z.union([exactly({ kind: z.enum(PLAIN_ENDINGS) }), atLeast({ kind: nameOtherThan(PLAIN_ENDINGS) })])
const turnEnd = exactly({ turn: positive, reason: ending })

const BY_DELEGATION = { source: is('delegation') }
const SANDBOX_MODE = z.enum(['read-only', 'workspace-write', 'danger-full-access'])
const DISPATCH = ['rootCallId', 'parentCallId', 'subCallId', 'name', 'arguments']
const SHADOWED = ['shadowedRange', 'shadowedSeqs', 'shadowedTokenCount']
const CHILD = { version: count, childId: text, childCreatedAt: count }
const DESCRIPTOR = { version: is(3), provider: name }

export const EVENT_TYPES = new Map(
  Object.entries<EventType>({
    // The conversation
    'user/message': {
      isMessage: true,
      upgrade: exactPrompt,
      v0: v0Message('user', atLeast({ kind: name })),
      v4: v4Message('user', v4Source),
    },
    'assistant/message': {
      isMessage: true,
      upgrade: exactly(
        { ...STEP, message: exactMessage('assistant', oneOf('kind', { model: SOURCES.model })) },
        { usage, interrupted: yes, stream: anyList },
      ),
      v0: atLeast({ message: v0Message('assistant', from('model', ROUTE)) }, { usage: tokens }),
      v4: atLeast({ message: v4Message('assistant', from('model', ROUTE)), stream }, { usage: tokens }),
    },
    'tool/result': {
      isMessage: true,
      upgrade: exactly(
        { ...STEP, message: exactMessage('user', oneOf('kind', { tool: SOURCES.tool }), z.tuple([exactResult])) },
        { error: exactly({ name, code: name }), meta: z.unknown() },
      ),
      v0: atLeast({
        message: v0Message(
          'user',
          from('tool', { callId: name }),
          z.tuple([atLeast({ type: is('tool-result'), toolCallId: name, content: v0Content })]),
        ),
      }),
      v4: atLeast({
        message: z.extend(v4Message('tool', from('tool', { callId: name })), {
          toolCallId: name,
          isError: z.optional(z.boolean()),
        }),
      }),
    },
    'system/message': {
      from: 3,
      isMessage: true,
      v4: atLeast({ message: v4Message('system', from('system-prompt')) }),
    },
    'developer/message': { from: 4, isMessage: true, v4: atLeast({ message: v4Message('developer', v4Source) }) },
    'agent/inbox/spliced': {
      upgrade: exactly({ ...SPLICE, inserted: z.array(exactPrompt) }, { removedCount: count, outcome: is('canceled') }),
      v4: atLeast({ inserted: z.array(atLeast({ source: v4Source })) }),
    },

    // Turns, steps and requests
    'turn/start': { upgrade: exactly({ turn: count }), v0: reading('turn', z.nullable(count)) },
    'turn/end': {
      upgrade: turnEnd,
      v0: z.union([turnEnd, z.unknown().check(z.refine((data) => !fits(anyObject, data)))]),
    },
    'step/start': { upgrade: exactly(STEP), v0: notNull },
    'step/end': { upgrade: exactly(STEP), v0: notNull },
    'request/header': {
      upgrade: exactly({ header: exactRequest, reason: REQUEST_REASON }, { startsSeries: yes }),
      v0: atLeast({ header: v0Request }),
      v4: atLeast({ header: v4Request, reason: REQUEST_REASON }, { startsSeries: yes }),
    },
    'request/context': {
      upgrade: exactly(ROUTE, { contextWindow: positive }),
      v0: reading('contextWindow', positive),
      v4: atLeast({}, { contextWindow: positive }),
    },
    'assistant/chunk': { until: 1, upgrade: atLeast({ ...STEP, chunk }), v0: atLeast({ chunk: v0Chunk }) },
    'text-chunks': { until: 1, row: packedRow('texts') },
    'reasoning-chunks': { until: 1, row: packedRow('texts') },
    'tool-call-chunks': { until: 1, row: packedRow('args', { id: text }, { name: text }) },
    'assistant/attempt': { from: 2, upgrade: exactly({ ...STEP, stream: anyList }), v4: atLeast({ stream }) },
    'llm/retry': {
      upgrade: z.extend(
        named('retryId', 'turn', 'step', 'provider', 'mode', 'policyKey', 'retry', 'delayMs', 'maxRetries?'),
        { failure },
      ),
    },
    'llm/retry-started': { upgrade: named('retryId', 'turn', 'step', 'retry') },
    'session-log-deepseek/delivery-accepted': {
      upgrade: exactly({ sessionId: name, throughSeq: count }, { sessionFormatVersion: count }),
      v4: atLeast({}, { sessionFormatVersion: count }),
    },

    // Tools
    'tool/call': { upgrade: exactly({ ...STEP, callId: name, name, arguments: text }) },
    'tool/code-dispatch-start': { until: 2, upgrade: named(...DISPATCH) },
    'tool/code-dispatch': { until: 2, upgrade: named(...DISPATCH, 'isError', 'content') },
    'tool/ptc-dispatch-start': { from: 3 },
    'tool/ptc-dispatch': { from: 3 },
    'tool-workflow/run-start': { upgrade: named('runId', 'name') },
    'tool-workflow/run-end': { upgrade: named('runId', 'stopReason') },
    'tool-workflow/agent-start': { upgrade: named('runId', 'seq', 'label', 'childId', 'phase?') },
    'tool-workflow/agent-end': { upgrade: named('runId', 'seq', 'outcome') },
    'approval/asked': { upgrade: named('id', 'toolName', 'callId?', 'reason?') },
    'approval/decided': { upgrade: named('id', 'outcome') },
    'hook/invoked': { upgrade: named('turn', 'point', 'dialect', 'handlerId', 'matcher?') },
    'hook/result': {
      upgrade: named('turn', 'point', 'handlerId', 'decision', 'durationMs', 'exitCode?', 'stderrSummary?'),
    },
    'web/deepseek-search-llm-request': { upgrade: named('endpoint', 'apiVersion', 'body') },
    'job/registered': { from: 4 },
    'job/settled': { from: 4 },
    'deliverables/presented': { from: 3 },
    'workspace/changes': { from: 3 },

    // Settings
    'permission/preset': { upgrade: exactly({ preset: name }), running: notNull },
    'sandbox/mode': {
      upgrade: exactly({ mode: SANDBOX_MODE }, BY_DELEGATION),
      running: reading('mode', z.nullable(SANDBOX_MODE)),
    },
    'approval/policy': { upgrade: exactly({ policy: z.enum(['ask', 'never']) }, BY_DELEGATION), running: notNull },
    'agent-preset/selected': { upgrade: exactly({ agentPreset: text }) },
    'model/selection': { upgrade: exactly(ROUTE, { reasoningEffort: name }) },
    'plan/mode': { upgrade: exactly({ active: z.boolean() }) },
    'working-directory/change': { from: 4, v4: atLeast({ cwd: z.nullable(text) }) },
    'workspace-root/change': { from: 4 },

    // The session
    'session/end-seed': { upgrade: exactly({}, { inherited: yes }), v4: anyObject },
    'session/title': {
      upgrade: exactly({
        title: name,
        messageSeqs: z.array(count),
        source: oneOf('kind', {
          user: exactly({}),
          fallback: exactly({}),
          provider: exactly({ provider: name }, { model: exactly(ROUTE) }),
        }),
      }),
      v0: atLeast({ title: z.nullable(name) }),
      v4: atLeast({ messageSeqs: z.array(count), source: anyObject }),
    },
    'session/title-llm-request': {
      upgrade: exactly({
        titleProvider: name,
        messageSeqs: z.array(count),
        route: exactly(ROUTE),
        system: text,
        messages: z.tuple([exactMessage('user', oneOf('kind', { plugin: SOURCES.plugin }), z.tuple([block]))]),
        maxTokens: positive,
      }),
      v4: atLeast({
        messageSeqs: z.array(count),
        messages: z.tuple([
          atLeast({
            role: is('user'),
            source: from('dsh-session-title-llm'),
            content: z.tuple([atLeast({ type: is('text') })]),
          }),
        ]),
      }),
    },
    'command/run': { upgrade: named('commandId', 'name', 'source', 'args?') },
    'command/done': { upgrade: named('commandId', 'kind', 'text?', 'sourceEventSeq?') },
    'compaction/start': { upgrade: named('compactionId', 'turn', 'sourceCommandId?') },
    'compaction/end': { upgrade: named('compactionId', 'turn', 'sourceCommandId?', 'error?') },
    'compaction/prune': { upgrade: named(...SHADOWED) },
    'compaction/summary': {
      upgrade: named(
        'compactionId',
        'summary',
        ...SHADOWED,
        'provider',
        'model',
        'sourceCommandId?',
        'maxTokens?',
        'usage?',
        'rawOutput?',
        'llmStreamCall?',
      ),
    },
    'image/offload': { from: 3 },
    'feedback/record': { upgrade: named('text') },
    'feedback/message-put': { from: 2, upgrade: named('sessionId', 'item') },
    'feedback/message-delete': { from: 2, upgrade: named('sessionId', 'messageId') },
    'goal/change': {
      upgrade: named(
        'kind',
        'version',
        'operation',
        'goal?',
        'roundsStarted?',
        'createdAt?',
        'updatedAt?',
        'cleared?',
        'clearedAt?',
      ),
    },
    'schedule/change': { upgrade: named('version', 'operation', 'schedule?', 'id?', 'acceptedAt?') },
    'todo/write': {
      upgrade: exactly({
        todos: z.array(exactly({ content: text, status: z.enum(['pending', 'in_progress', 'completed']) })),
      }),
    },

    // Other agents
    'subagent/descriptor': {
      upgrade: oneOf('mode', {
        'one-shot': exactly(DESCRIPTOR, { label: text }),
        continuable: exactly(
          { ...DESCRIPTOR, label: name },
          { agentProvider: name, agentModel: name, agentReasoningEffort: name, persona: name, toolFilter: anyObject },
        ),
      }),
    },
    'subagent/catalog': {
      from: 3,
      v4: oneOf('mode', {
        continuable: exactly({ ...CHILD, label: text }),
        'one-shot': exactly(CHILD, { label: text }),
        unknown: exactly(CHILD, { label: text }),
        external: atLeast(CHILD),
      }),
    },
    'subagent/model-selection-policy': { upgrade: named('allowedModels') },
    'team/member': { upgrade: named('version', 'teamId', 'member') },
    'team/task': { upgrade: named('version', 'teamId', 'task') },
    'team/message/queued': { upgrade: named('version', 'teamId', 'message') },
    'team/message/delivered': { upgrade: named('version', 'teamId', 'messageId', 'targetId') },
  }),
)

export const MESSAGE_TYPES = [...EVENT_TYPES].filter(([, { isMessage }]) => isMessage).map(([type]) => type)

/** The rows in which v0 and v1 log a reply as it streams. */
export const CHUNK_TYPES = ['assistant/chunk', 'text-chunks', 'reasoning-chunks', 'tool-call-chunks']
