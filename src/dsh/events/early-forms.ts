// The first builds of DSH wrote some events in other forms. Every DSH converts those as it reads v0, and we let them pass.
import { field } from '../../system/json.js'
import type { Event } from '../log/rows.js'

function has(value: unknown, key: string): boolean {
  return field(value, key) !== undefined
}

function isEarlyEnding(reason: unknown): boolean {
  const kind = field(reason, 'kind')
  return (
    kind === 'disposed' || (kind === 'aborted' && !has(reason, 'reason')) || (kind === 'error' && has(reason, 'step'))
  )
}

export function isEarlyForm({ type, data }: Event): boolean {
  switch (type) {
    case 'steering/message':
    case 'compact/start':
    case 'compact/summary':
    case 'compact/end':
    case 'compact/prune':
      return true
    case 'user/message':
      return has(data, 'content') && !has(data, 'id') && !has(data, 'role')
    case 'assistant/message':
    case 'tool/result':
      return has(data, 'content') && !has(data, 'message')
    case 'turn/start':
      return has(data, 'trigger')
    case 'turn/end':
      return isEarlyEnding(data?.reason)
    case 'request/header':
      return has(data?.header, 'messagePrefix')
    case 'llm/retry':
      return !has(data, 'retryId')
    case 'compaction/start':
    case 'compaction/summary':
    case 'compaction/end':
      return !has(data, 'compactionId')
    default:
      return false
  }
}
