// The fixed words of DSH's events. It may refuse a log in which one of them is spelled otherwise.
import { EVENT_TYPES } from './event-types.js'
import { SOURCES } from './shapes.js'

const KEY_OF_A_TERM =
  /^(?:type|kind|role|form|op|surfaceOp|mode|target|policy|preset|reason|status|outcome|source|blockType|mediaType)$/

const WORDS = {
  messages: ['user', 'assistant', 'system', 'developer', 'append', 'replace', 'next-turn', 'next-step'],
  senders: [
    'system-prompt',
    'runtime-context',
    'time-context',
    'dsh-session-title-llm',
    'fallback',
    'provider',
    'delegation',
  ],
  forms: ['instructions', 'catalog', 'snapshot', 'notice', 'relay', 'recall'],
  blocks: [
    'text',
    'reasoning',
    'image',
    'file',
    'tool-call',
    'tool-result',
    'image/png',
    'image/jpeg',
    'image/webp',
    'image/gif',
  ],
  streams: [
    'chunk',
    'block-start',
    'block-end',
    'text-delta',
    'reasoning-delta',
    'tool-call-delta',
    'usage',
    'finish',
    'stop',
    'tool-calls',
  ],
  requests: ['initial', 'resume', 'change', 'series', 'normal', 'always', 'deepseek-messages'],
  endings: [
    'completed',
    'blocked',
    'max-tokens',
    'interrupted',
    'aborted',
    'error',
    'failed',
    'killed',
    'disposed',
    'parent',
    'hook',
    'legacy',
  ],
  access: [
    'read-only',
    'workspace-write',
    'danger-full-access',
    'ask',
    'never',
    'allowed-once',
    'rejected',
    'unavailable',
  ],
  tasks: ['pending', 'in_progress', 'success', 'canceled', 'cancelled', 'after', 'at', 'every', 'bash'],
  toolParameters: ['object', 'array', 'string', 'boolean', 'number', 'integer', 'null'],
  subagents: ['one-shot', 'continuable', 'unknown', 'external'],
}
const TERMS = new Set([...EVENT_TYPES.keys(), ...Object.keys(SOURCES), ...Object.values(WORDS).flat()])

export function isTerm(key: string, text: string): boolean {
  return KEY_OF_A_TERM.test(key) && TERMS.has(text)
}
