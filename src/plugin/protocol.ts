// What passes between DSH's thread and the thread of a job. All of it is plain data.
import type { RunningDsh } from '../changes/live.js'
import type { Text } from '../messages/message.js'
import type { Problem } from '../system/job.js'
import type { TASKS } from './tasks.js'

export type TaskName = keyof typeof TASKS
export type InputOf<Name extends TaskName> = Omit<Parameters<(typeof TASKS)[Name]>[0], 'dsh'>
export type ValueOf<Name extends TaskName> = Awaited<ReturnType<(typeof TASKS)[Name]>>

export interface Failure {
  code: string
  exitStatus: number
  message: Text
}

export type Outcome<Value> = { value: Value; problems: Problem[]; failure?: undefined } | { failure: Failure }

/** The codes of all that went wrong. */
export function troublesOf(outcome: Outcome<unknown>): string[] {
  return outcome.failure ? [outcome.failure.code] : outcome.problems.map(({ code }) => code)
}

export type FromWorker =
  | { kind: 'call'; id: number; method: keyof RunningDsh; args: unknown[] }
  | { kind: 'outcome'; outcome: Outcome<unknown> }

export type ToWorker = { kind: 'answer'; id: number; value?: unknown; error?: string } | { kind: 'abort' }
