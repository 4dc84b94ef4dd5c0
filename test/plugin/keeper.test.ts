// What `/pack` says and remembers, with the jobs run in the test's own thread.
import fs from 'node:fs'
import { join } from 'node:path'
import { expect, it, onTestFinished } from 'vitest'
import { readMemory } from '../../src/jobs/sync/memory.js'
import { render } from '../../src/messages/render.js'
import { runCommand } from '../../src/plugin/commands.js'
import { Keeper } from '../../src/plugin/keeper.js'
import { TASKS } from '../../src/plugin/tasks.js'
import { Threads } from '../../src/plugin/threads.js'
import { messageOf } from '../../src/system/errors.js'
import { Job } from '../../src/system/job.js'
import { scratch } from '../support/files.js'
import { logOf } from '../support/roots.js'
import { forgetState, twoInStep } from '../sync/machines.js'

async function run(name: string, input: object) {
  const job = new Job()
  try {
    return { value: await TASKS[name](input, job), problems: job.problems }
  } catch (error) {
    const { code, exitStatus, text } = job.failureOf(error)
    return { failure: { code, exitStatus, message: text } }
  }
}

async function withPlugin() {
  const { a, id } = await twoInStep()
  const threads = { run, runInTurn: run }
  const keeper = new Keeper(a.root, import.meta.filename, threads)
  onTestFinished(() => keeper.stop())
  const cwd = join(a.home, 'app')
  async function pack(line = '') {
    const { lines, isError = false } = await runCommand({ keeper, threads }, line, { id, header: { cwd } }).catch(
      (error) => ({ lines: [messageOf(error)], isError: true }),
    )
    return { text: lines.map((each) => render(each)).join('\n'), isError }
  }
  return { root: a.root, id, cwd, keeper, pack, unusable: join(a.root, 'sessions', 'backup') }
}

it('stays with its repository when a new one takes no backup', async () => {
  const { keeper, pack, unusable } = await withPlugin()
  const { repository } = keeper
  expect((await pack(`sync ${unusable}`)).isError).toBe(true)
  expect(await pack()).toEqual({ text: `Every turn is backed up to ${repository}.`, isError: false })
  expect((await pack('sync ./new')).isError).toBe(false)
  expect(keeper.repository).not.toBe(repository)
})

it('does not claim a backup when its first repository takes none', async () => {
  const { pack, unusable } = await withPlugin()
  forgetState()
  await pack(`sync ${unusable}`)
  expect(await pack()).toEqual({ text: expect.stringContaining('has been failing'), isError: true })
})

it('makes no folder of a slip, and repeats no password', async () => {
  const { root, cwd, pack } = await withPlugin()
  const before = readMemory(root)
  const slips = ['sync now', 'sync ./new --dry-run', 'sync ./new\nthanks', 'export x --encrypt']
  const servers = ['sync', 'export', 'restore'].map((word) => `${word} sftp://me:secret@server/x`)
  for (const line of [...slips, ...servers, 'export rclone:remote,pass=secret:x'])
    expect(await pack(line), line).toEqual({ text: expect.not.stringContaining('secret@'), isError: true })
  expect([fs.readdirSync(cwd), readMemory(root)]).toEqual([[], before])
  for (const line of ['export OneDrive - Firm/x', 'export "x --y"']) expect((await pack(line)).isError).toBe(false)
})

it('does not call a log healthy that DSH cannot open', async () => {
  const { root, id, pack } = await withPlugin()
  expect((await pack('doctor')).text).toContain('nothing is wrong')
  const path = logOf(root, id)
  const bytes = fs.readFileSync(path)
  bytes[bytes.length - 1] ^= 255
  fs.writeFileSync(path, bytes)
  expect((await pack('doctor')).text).toContain('Findings')
})

it.each([
  [2, undefined],
  [3, 'root-changed'],
])('plans again, but not for ever, when DSH gets in the way %i times', async (times, failure) => {
  const program = scratch()('job.cjs')
  fs.writeFileSync(
    program,
    `const { parentPort, workerData } = require('node:worker_threads')
    const isOvertaken = workerData.input.runs[0]++ < ${times}
    const outcome = isOvertaken ? { failure: { code: 'root-changed' } } : { problems: [] }
    parentPort.postMessage({ kind: 'outcome', outcome })`,
  )
  const threads = new Threads(program, { flush() {}, releaseAll() {} })
  const runs = new Uint8Array(new SharedArrayBuffer(1))
  const outcome = await threads.runInTurn('restore', { runs })
  expect([outcome.failure?.code, runs[0]]).toEqual([failure, 3])
})
