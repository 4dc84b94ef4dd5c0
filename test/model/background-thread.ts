// The other end of background.ts.
import { parentPort, receiveMessageOnPort, workerData as wakeUp } from 'node:worker_threads'
import { runJob } from './job.js'

function wait() {
  parentPort.postMessage({})
  Atomics.wait(wakeUp, 0, 0)
  Atomics.store(wakeUp, 0, 0)
  return receiveMessageOnPort(parentPort).message
}

parentPort.on('message', async ({ call, conditions, pid }) => {
  Object.defineProperty(process, 'pid', { value: pid, configurable: true })
  parentPort.postMessage({ outcome: await runJob(call, conditions, wait) })
})
