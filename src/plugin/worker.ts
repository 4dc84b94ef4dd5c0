// The thread of one job. Whatever goes wrong in it stays in it.
import { parentPort, workerData } from 'node:worker_threads'
import type { RunningDsh } from '../changes/live.js'
import { loadChecksums } from '../system/checksum.js'
import { Job } from '../system/job.js'
import { takeBriefLocks } from '../system/lock.js'
import type { FromWorker, Outcome, TaskName, ToWorker } from './protocol.js'
import { TASKS } from './tasks.js'

const controller = new AbortController()
const calls = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>()

function post(message: FromWorker): void {
  parentPort?.postMessage(message)
}

parentPort?.on('message', (message: ToWorker) => {
  if (message.kind === 'abort') return controller.abort()
  if (message.error === undefined) calls.get(message.id)?.resolve(message.value)
  else calls.get(message.id)?.reject(new Error(message.error))
})

function remote<Method extends keyof RunningDsh>(method: Method): RunningDsh[Method] {
  const call = (...args: unknown[]): Promise<unknown> =>
    new Promise((resolve, reject) => {
      const id = calls.size
      calls.set(id, { resolve, reject })
      post({ kind: 'call', id, method, args })
    })
  return call as RunningDsh[Method]
}

const dsh: RunningDsh = {
  openSessions: remote('openSessions'),
  hold: remote('hold'),
  release: remote('release'),
  setRecord: remote('setRecord'),
  editLists: remote('editLists'),
  announce: remote('announce'),
}

async function run(name: TaskName, input: object): Promise<Outcome<unknown>> {
  const job = new Job({ signal: controller.signal })
  try {
    await loadChecksums()
    const task = TASKS[name] as (input: object, job: Job) => Promise<unknown>
    return { value: await task({ ...input, dsh }, job), problems: job.problems }
  } catch (error) {
    const { code, exitStatus, text } = job.failureOf(error)
    return { failure: { code, exitStatus, message: text } }
  }
}

takeBriefLocks()
const { name, input } = workerData as { name: TaskName; input: object }
post({ kind: 'outcome', outcome: await run(name, input) })
