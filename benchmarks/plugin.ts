// What the plugin costs a real DSH 0.2. PLUGIN_SHAPE chooses another root than `many`, and PLUGIN_TIMES scales it.
import assert from 'node:assert/strict'
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { join, resolve } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { listSnapshots, sync } from '../src/index.js'
import { sum } from '../src/system/collections.js'
import { connect } from '../test/real-dsh/harness/client.mjs'
import { packInto } from '../test/support/packed.js'
import { median, printHead, printRow, run, STATE } from './measure.js'
import { OUT } from './races.js'
import { generate, SHAPES } from './roots.js'

const HARNESS = resolve('test/real-dsh/harness/real-dsh')
const STARTS = Number(process.env.PLUGIN_STARTS ?? 7)
/** Long enough for the backup after a turn, with the ten seconds that it may have to wait. */
const WATCH_MS = 20_000

async function start(root: string) {
  const startedAt = performance.now()
  const env = { ...process.env, DSH_VERSION: '0.2' }
  const child = spawn(HARNESS, ['serve', root], { env, stdio: ['ignore', 'pipe', 'inherit'] })
  const { url, pid, error } = JSON.parse(String((await once(child.stdout, 'data'))[0]))
  assert.ifError(error)
  const stop = () => child.kill() && once(child, 'close')
  return { ...connect(url), pid, stop, seconds: (performance.now() - startedAt) / 1000 }
}

function bytesWrittenSince(time: number, ...folders: string[]) {
  const paths = folders.flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true }).map((name) => join(folder, `${name}`)),
  )
  const files = paths.map((path) => fs.statSync(path)).filter((stats) => stats.isFile() && stats.mtimeMs >= time)
  return sum(files, ({ size }) => size)
}

/** The second of two short turns, and the time after it. DSH's own work in a turn is left out of the stall. */
async function watchTurn(root: string, project: string) {
  const dsh = await start(root)
  const { workspace } = await dsh.call('workspace.create', { path: project })
  const { sessionId } = await dsh.call('session.create', { workspaceId: workspace.workspaceId })
  await dsh.prompt(sessionId, 'Hello')
  await sleep(WATCH_MS)
  const log = run(['find', join(root, 'sessions'), '-path', `*/${sessionId}/*.zstd`]).trim()
  const [turnAt, sizeBefore] = [Date.now(), fs.statSync(log).size]
  // Forgets the peak so far, which is that of DSH's start.
  fs.writeFileSync(`/proc/${dsh.pid}/clear_refs`, '5')
  await dsh.prompt(sessionId, 'Again')
  await sleep(1000)
  await dsh.call('probe.watchStalls')
  await sleep(WATCH_MS)
  const { milliseconds: stall } = await dsh.call('probe.longestStall')
  const peak = Number(/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`/proc/${dsh.pid}/status`, 'utf8'))?.[1]) / 1000
  await dsh.stop()
  return { stall, peak, turnAt, turnBytes: fs.statSync(log).size - sizeBefore }
}

export async function plugin() {
  const { PLUGIN_SHAPE = 'many', PLUGIN_TIMES = '1' } = process.env
  const [root, bare, repository] = ['root', 'bare', 'repository'].map((name) => join(OUT, name))
  const { sessions } = await generate(OUT, SHAPES[PLUGIN_SHAPE], Number(PLUGIN_TIMES))
  run(['cp', '-a', root, bare])
  run(['env', 'DSH_VERSION=0.2', HARNESS, 'plugin', root, 'add', packInto(OUT)])
  await sync({ root, repository })

  const without = await watchTurn(bare, join(OUT, 'projects'))
  const withIt = await watchTurn(root, join(OUT, 'projects'))
  const { snapshots } = await listSnapshots({ repository })
  assert.ok(snapshots.some(({ time }) => new Date(time).getTime() > withIt.turnAt))
  const written = bytesWrittenSince(withIt.turnAt, repository, STATE, join(root, '.dsh-pack')) - withIt.turnBytes

  const seconds = new Map<string, number[]>([
    [bare, []],
    [root, []],
  ])
  for (let round = 0; round < STARTS; round++) {
    for (const [home, times] of seconds) {
      const dsh = await start(home)
      times.push(dsh.seconds)
      await dsh.stop()
    }
  }
  const [slow, fast] = [median(seconds.get(root)), median(seconds.get(bare))]

  printHead(`plugin, on ${sessions} sessions`, 'Measure', 'Without', 'With', 'Cost', 'Target')
  printRow('Longest stall after a turn (ms)', without.stall, withIt.stall, withIt.stall, '25')
  printRow('Start (s)', fast, slow, `${((slow / fast - 1) * 100).toFixed(1)}%`, '5%')
  printRow('Written beyond the turn (kB)', '', '', written / 1000, '20')
  printRow('Peak memory around a turn (MB)', without.peak, withIt.peak, withIt.peak - without.peak, '100')
}
