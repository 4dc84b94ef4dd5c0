// The promises that are not races against a peer on a root.
import assert from 'node:assert/strict'
import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { startRemote } from '../fixtures/remote-server.js'
import { RootBuilder } from '../fixtures/root-builder.js'
import { simulateYear, YEAR_POLICY } from '../fixtures/year.js'
import { retentionFlags } from '../src/jobs/backup/prune/retention.js'
import { encodeFrames } from '../src/jobs/bench/transcript.js'
import { sum } from '../src/system/collections.js'
import { encodeHeader } from '../src/dsh/log/header.js'
import { backup, FrameScanner, prune, restore } from '../src/index.js'
import { Checksum } from '../src/system/checksum.js'
import { fronts } from './fronts.js'
import { type Command, DSH_PACK, median, peakMemory, printHead, printRow, run, time } from './measure.js'
import { plugin } from './plugin.js'
import { KEPT, OUT } from './races.js'
import { generatedRoot } from './roots.js'

const NIGHTS = 30

const at = (name: string) => join(OUT, name)
const only = (command: Command) => ({ commands: () => [command] })
const sizeOf = (folder: string) => Number(run(['du', '-sb', folder]).split('\t')[0])

async function scanner() {
  const { path } = await new RootBuilder(at('root')).session({ size: 23e6 })
  const log = fs.readFileSync(path)
  let frames = 0
  const speedOf = (read: (chunk: Buffer) => unknown, start = performance.now()) => {
    for (let offset = 0; offset < log.length; offset += 2 ** 20) read(log.subarray(offset, offset + 2 ** 20))
    return log.length / 1000 / (performance.now() - start)
  }
  const rounds = Array.from({ length: 21 }, () => {
    const [scan, alone] = [new FrameScanner({}, new Checksum()), new Checksum()]
    const speeds = [speedOf((chunk) => scan.push(chunk)), speedOf((chunk) => alone.update(chunk))]
    assert.equal(scan.result.state, 'whole')
    frames = scan.result.frames
    return speeds
  })
  printHead('scanner', 'Log', 'Scanner with XXH64 (MB/s)', 'XXH64 alone (MB/s)')
  printRow(
    `${(log.length / 1e6).toFixed(0)} MB, ${frames} frames`,
    ...[0, 1].map((side) => median(rounds.map((speeds) => speeds[side]!)).toFixed(0)),
  )
}

/** A migrated log: a header, and one frame that decodes to 1 GB. */
async function oneFrameRoot() {
  const builder = new RootBuilder(at('one-frame'))
  const { path, transcript } = await builder.session({ cwd: OUT, version: 4 })
  Object.assign(transcript, { nextSeq: 0, turns: 0 })
  for (let size = 0; size < 1e9; size = fs.statSync(at('text')).size)
    fs.appendFileSync(
      at('text'),
      Array.from({ length: 500 }, () => transcript.turn())
        .flat()
        .join(''),
    )
  fs.writeFileSync(path, await encodeHeader(transcript.header, true))
  assert.equal(
    spawnSync('zstd', ['-qc', '--no-content-size', at('text')], {
      stdio: ['ignore', fs.openSync(path, 'a'), 'inherit'],
    }).status,
    0,
  )
  return builder.save()
}

/** `size` bytes of ordinary turns, and then small frames that each decode to as much as a block can. */
async function denseRoot(size: number) {
  const builder = new RootBuilder(at(`dense-${size}`))
  const then = (transcript) =>
    Array.from({ length: 2000 }, () => transcript.event('filler', { text: 'x'.repeat(130_000) }))
  for (let count = 0; count < 4; count++) await builder.session({ cwd: OUT, size, then })
  return builder.save()
}

async function memory() {
  printHead('memory', 'Root', 'export (MB)', 'verify --deep', 'restore', 'backup', 'doctor --deep')
  const roots = {
    '1.2 GB': (await generatedRoot('heavy', 3)).path,
    'One frame of 1 GB': await oneFrameRoot(),
    '8,000 frames of 130 kB': await denseRoot(0),
    'The same, after 5 MB of ordinary turns': await denseRoot(5e6),
  }
  for (const [index, [name, root]] of Object.entries(roots).entries()) {
    const [archive, target, repository] = ['archive', 'target', 'repository'].map((part) =>
      at(`${part}-${index}`),
    ) as string[]
    const jobs = [
      ['export', '--all', '-o', archive, '--root', root],
      ['verify', archive, '--deep'],
      ['restore', archive, '--root', target],
      ['backup', repository, '--root', root],
      ['doctor', '--deep', '--root', target],
    ]
    const peaks = []
    for (const args of jobs) peaks.push((await peakMemory(only([...DSH_PACK, ...args]))).toFixed(0))
    printRow(name, ...peaks)
  }
}

async function growth() {
  printHead(
    'growth',
    'Root',
    'An idle night (bytes)',
    `Stored / new in the logs, over ${NIGHTS} nights`,
    'On the worst night',
  )
  for (const shape of ['heavy', 'many']) {
    const root = await generatedRoot(shape)
    fs.mkdirSync(at(shape))
    const storedInANight = () => {
      const before = sizeOf(at(shape))
      run([...DSH_PACK, 'backup', at(shape), '--root', root.path])
      return sizeOf(at(shape)) - before
    }
    storedInANight()
    const nights = []
    for (let count = 0; count < NIGHTS; count++) nights.push({ added: await root.grow(), stored: storedInANight() })
    printRow(
      shape,
      String(storedInANight()),
      (sum(nights, ({ stored }) => stored) / sum(nights, ({ added }) => added)).toFixed(3),
      Math.max(...nights.map(({ stored, added }) => stored / added)).toFixed(3),
    )
    root.reset()
  }
}

async function smallNights() {
  const builder = new RootBuilder(at('root'))
  const sessions = []
  for (let count = 0; count < 100; count++) sessions.push(await builder.session({ cwd: OUT, version: 4 }))
  const place = { root: builder.save(), repository: at('served/bucket/repository') }
  for (let night = 0; night < 1000; night++) {
    const { path, transcript } = sessions[night % 10]!
    fs.appendFileSync(path, await encodeFrames(transcript.turn({ scale: 0.02 })))
    await backup(place)
  }
  const unpruned = sizeOf(place.repository)
  await prune({ ...place, keepLast: 10 })

  const { traffic, stop } = await startRemote('webdav', (...names) => join(OUT, ...names))
  fs.writeFileSync(at('rclone'), `#!/bin/sh\necho >>"$0.runs"\nexec rclone "$@"\n`, { mode: 0o700 })
  process.env.DSH_PACK_RCLONE = at('rclone')
  const selection = { ids: [sessions[0]!.id] }
  await restore({ source: 'rclone:server:bucket/repository', root: at('restored'), selection })
  stop()
  printHead(
    'small-nights',
    'Logs (bytes)',
    '1,000 snapshots',
    'Pruned to 10',
    'rclone runs to restore a session',
    'Requests',
  )
  const runs = fs.statSync(at('rclone.runs')).size
  printRow(...[sizeOf(at('root/sessions')), unpruned, sizeOf(place.repository), runs, traffic.requests].map(String))
}

async function year() {
  const { now } = Date
  const { root, repository } = await simulateYear(OUT, {
    setTime: (time) => (Date.now = () => time),
    sessionBytes: 1e6,
    turnsADay: 25,
  })
  Date.now = now
  const night = (place: string, ...flags: string[]) => only([...DSH_PACK, 'backup', place, '--root', root, ...flags])
  const kept = JSON.parse(run([...DSH_PACK, 'snapshots', repository, '--json'])).snapshots.length
  await time(night(at('new')))
  printHead(
    `year (${(sizeOf(root) / 1e6).toFixed(0)} MB, ${kept} snapshots kept)`,
    'Night',
    'After a year (s)',
    'In a new repository (s)',
    'Ratio',
  )
  for (const [name, flags] of Object.entries({
    'With its retention policy': retentionFlags(YEAR_POLICY),
    'Without one': [],
  })) {
    const rounds = []
    for (let round = 0; round < 9; round++)
      rounds.push([await time(night(repository, ...flags)), await time(night(at('new'), ...flags))])
    printRow(
      name,
      ...[0, 1].map((side) => median(rounds.map((round) => round[side]!)).toFixed(3)),
      median(rounds.map(([old, fresh]) => old! / fresh!)),
    )
  }
}

async function remote() {
  printHead(
    'remote',
    'Server',
    'Requests in a night on many',
    `The same, keeping ${KEPT} snapshots: the most of 5 nights`,
    'Bytes to restore one session of heavy',
    'Seconds to fail when it is killed',
  )
  const [heavy, many] = [await generatedRoot('heavy'), await generatedRoot('many')]
  for (const protocol of ['s3', 'webdav'] as const) {
    const { traffic, kill, stop } = await startRemote(protocol, (...names) => join(OUT, protocol, ...names))
    const night = { root: many.path, repository: `rclone:secret:many-${protocol}` }
    const large = `rclone:server:bucket/heavy-${protocol}`
    const requestsInANight = async (policy = {}) => {
      await many.grow()
      traffic.requests = 0
      await backup({ ...night, ...policy })
      return String(traffic.requests)
    }
    await backup(night)
    const requests = [await requestsInANight()]
    for (let made = 2; made < KEPT; made++) await requestsInANight()
    const withRetention = []
    for (let count = 0; count < 5; count++) withRetention.push(Number(await requestsInANight({ keepLast: KEPT })))
    requests.push(String(Math.max(...withRetention)))

    await backup({ root: heavy.path, repository: large })
    traffic.downloaded = 0
    const { sessions } = await restore({
      source: large,
      root: at(`restored-${protocol}`),
      selection: { ids: [heavy.smallSession] },
    })
    assert.equal(sessions.length, 1)
    const { downloaded } = traffic

    await many.grow()
    let killedAt = 0
    traffic.onRequest = (request) => {
      if (killedAt === 0 && /^PUT .* \d{6,}$/.test(request) && kill()) killedAt = performance.now()
    }
    await assert.rejects(backup(night), { code: 'remote' })
    printRow(protocol, ...requests, String(downloaded), (performance.now() - killedAt) / 1000)
    stop()
    many.reset()
  }
}

export const SPECIAL_CASES: Record<string, () => Promise<void>> = {
  scanner,
  memory,
  growth,
  'small-nights': smallNights,
  year,
  remote,
  plugin,
  fronts,
}
