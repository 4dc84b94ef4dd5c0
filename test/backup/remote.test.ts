import fs from 'node:fs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startRemote } from '../../fixtures/remote-server.js'
import { RootBuilder } from '../../fixtures/root-builder.js'
import { backup, inspect, prune, restore, verify } from '../../src/index.js'
import { cli, lacks } from '../support/cli.js'
import { edit, filesIn, flipped, remove, scratch } from '../support/files.js'
import { controlClock, expectWhole, packsIn, payloadOf, restoredPayload, snapshotIds } from '../support/repositories.js'
import { codesOf, logOf, twoMachines, work } from '../support/roots.js'

async function serveRemote(...args: Parameters<typeof startRemote>) {
  const remote = await startRemote(...args)
  onTestFinished(remote.stop)
  return remote
}

it('says how to install rclone when it is missing, and keeps secrets out of the location', async () => {
  const { at, A } = await twoMachines()
  expect(cli(['backup', 'rclone:server:x', '--root', A, '--rclone', at('absent')])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining('install'),
  })
  expect(cli(['backup', 'server:forgot-the-prefix', '--root', A], { cwd: at() }).status).toBe(2)
  const refused = cli(['backup', 'rclone::s3,secret_access_key=hunter2:x', '--root', A])
  expect([refused.status, refused.stderr.includes('hunter2')]).toEqual([2, false])
})

describe.skipIf(lacks('rclone'))('a remote repository', () => {
  it.each([
    ['s3', 'rclone:server:bucket/my 备份/'],
    ['s3', 'rclone:secret:'],
    ['webdav', 'rclone:server:bucket/my 备份'],
    ['webdav', 'rclone:secret:dsh'],
  ] as const)('on %s, as %s, does all that a local one does', async (protocol, repository) => {
    const { at, A, plain, archived } = await twoMachines()
    const { served } = await serveRemote(protocol, at)
    const before = payloadOf(A)
    const first = await backup({ root: A, repository })
    await work(A, plain.id)
    remove(archived.path)
    expect(await backup({ root: A, repository })).toMatchObject({
      readBack: 'new',
      problems: [{ code: 'source-gone' }],
    })
    expect(await restoredPayload(repository, first.snapshot, at('R'))).toEqual(before)

    await prune({ root: A, repository, keepLast: 1, dropDeleted: true })
    expect(
      [await snapshotIds(repository), (await inspect({ source: repository })).sessions].map(({ length }) => length),
    ).toEqual([1, 3])
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
    await expectWhole(repository)
    const frame = fs.readFileSync(plain.path).subarray(300, 400)
    expect(filesIn(served).some((path) => fs.readFileSync(path).includes(frame))).toBe(!repository.includes('secret'))

    const largest = filesIn(served).sort((a, b) => fs.statSync(b).size - fs.statSync(a).size)[0]
    edit(largest, (bytes) => flipped(bytes, 1000))
    expect(codesOf(await verify({ paths: [repository] }))).toEqual(['damaged-pack'])
    process.env.RCLONE_PROGRESS = 'true'
    expect(await backup({ root: A, repository, rehash: true })).toMatchObject({
      readBack: 'all',
      problems: [{ code: 'damaged-pack' }],
    })
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
  })

  it('stores again what was in a pack that has gone', async () => {
    const { at, A } = await twoMachines()
    const repository = 'rclone:server:bucket'
    const remote = await serveRemote('webdav', at)
    await backup({ root: A, repository })
    remote.kill()
    remove(packsIn(remote.served)[0])
    await remote.restart()
    expect(codesOf(await backup({ root: A, repository }))).toEqual(['damaged-pack'])
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
  })

  it('gives a session that is named its last copy that has not rotted, and fetches no byte twice', async () => {
    const { at, A, B, builder, project } = await twoMachines()
    const { id, path } = await builder.session({ cwd: project, size: 1e6 })
    const repository = 'rclone:server:bucket'
    const { served, traffic } = await serveRemote('webdav', at)
    await backup({ root: A, repository })
    const [earlier, firstPacks] = [fs.readFileSync(path), packsIn(served)]
    await work(A, id)
    await backup({ root: A, repository })
    edit(
      packsIn(served).find((pack) => !firstPacks.includes(pack)),
      (bytes) => flipped(bytes, 50),
    )

    traffic.downloaded = 0
    expect(codesOf(await restore({ source: repository, root: B, selection: { ids: [id] } }))).toEqual(['damaged-pack'])
    expect(fs.readFileSync(logOf(B, id)).equals(earlier)).toBe(true)
    expect(traffic.downloaded).toBeLessThan(1.5 * earlier.length)
  })

  it.each([
    ['s3', /^PUT .*\.pack/],
    ['webdav', /^PUT .*\.snapshot /],
  ] as const)('on %s outlives its server being killed at %s', async (protocol, moment) => {
    const { at, A, builder, project } = await twoMachines()
    const repository = 'rclone:server:bucket/repo'
    const remote = await serveRemote(protocol, at)
    const first = await backup({ root: A, repository })
    await builder.session({ cwd: project, size: 3e6 })
    remote.traffic.onRequest = (request) => moment.test(request) && remote.kill()
    await expect(backup({ root: A, repository })).rejects.toMatchObject({ code: 'remote' })

    remote.traffic.onRequest = () => {}
    await remote.restart()
    expect(await snapshotIds(repository)).toEqual([first.snapshot])
    await expectWhole(repository)
    expect((await backup({ root: A, repository })).problems).toEqual([])
    expect(await restoredPayload(repository, undefined, at('R'))).toEqual(payloadOf(A))
  })

  it('restores a session of many small nights with few requests, once it has been pruned', async () => {
    const { at, A, B, plain, pictured } = await twoMachines()
    const place = { root: A, repository: at('served', 'bucket', 'repo') }
    for (let count = 0; count < 40; count++) {
      for (const { id } of [plain, pictured]) await work(A, id)
      await backup(place)
    }
    await prune({ ...place, keepLast: 2 })
    const { traffic } = await serveRemote('webdav', at)
    await restore({ source: 'rclone:server:bucket/repo', root: B, selection: { ids: [plain.id] } })
    expect(traffic.requests).toBeLessThan(20)
    expect(fs.readFileSync(logOf(B, plain.id))).toEqual(fs.readFileSync(plain.path))
  })

  it.each(['s3', 'webdav'] as const)(
    'on %s needs at most 50 requests for a night with retention, and few bytes for one session',
    async (protocol) => {
      const passDays = controlClock()
      const at = scratch()
      const builder = new RootBuilder(at('root-a'))
      const sessions = []
      for (let count = 0; count < 200; count++) sessions.push(await builder.session({ cwd: at(), size: 20_000 }))
      const root = builder.save()
      const night = async (repository: string, day: number) => {
        for (const { id } of sessions.slice(day * 5, day * 5 + 20)) await work(root, id)
        passDays(1)
        return backup({ root, repository, origin: 'mine', keepDaily: 7 })
      }
      // The history is made on the server's own disk, which is quicker.
      for (let day = 0; day < 18; day++) await night(at('served', 'bucket', 'repo'), day)

      const repository = 'rclone:server:bucket/repo'
      const { traffic } = await serveRemote(protocol, at)
      await night(repository, 18)
      for (const day of [19, 20]) {
        traffic.requests = 0
        const { problems, pruning } = await night(repository, day)
        expect([problems, pruning.snapshots[0].reasons]).toEqual([[], []])
        expect(traffic.requests).toBeLessThanOrEqual(50)
      }

      traffic.downloaded = 0
      await restore({ source: repository, root: at('root-b'), selection: { ids: [sessions[7].id] } })
      expect(traffic.downloaded).toBeLessThan(400_000)
      expect(fs.readFileSync(logOf(at('root-b'), sessions[7].id))).toEqual(fs.readFileSync(sessions[7].path))
    },
  )
})
