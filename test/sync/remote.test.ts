import fs from 'node:fs'
import { describe, expect, it, onTestFinished } from 'vitest'
import { startRemote } from '../../fixtures/remote-server.js'
import { lacks } from '../support/cli.js'
import { logOf, opening } from '../support/roots.js'
import { machines } from './machines.js'

describe.skipIf(lacks('rclone'))('sync through a remote', () => {
  it.each(['s3', 'webdav'] as const)(
    'on %s moves little more than what is new, and idles in 12 requests',
    async (protocol) => {
      // The history is made on the server's own disk, which is quicker.
      const { at, a, b, c } = await machines((at) => at('served/bucket/repo'))
      const ids: string[] = []
      for (let count = 0; count < 10; count++) ids.push((await a.start({ size: 200_000 })).id)
      await a.sync()
      for (const machine of [b, c]) await machine.join()
      // Merely opening a session makes its bytes differ from the other machine's.
      for (const id of ids) await b.work(id, opening)
      for (const machine of [b, a]) await machine.sync()

      const { traffic, stop } = await startRemote(protocol, at)
      onTestFinished(stop)
      let uploaded = 0
      traffic.onRequest = (request) => (uploaded += request.startsWith('PUT') ? Number(request.split(' ').at(-1)) : 0)
      const costOf = async (run: () => Promise<{ problems: unknown[] }>) => {
        traffic.requests = traffic.downloaded = uploaded = 0
        expect((await run()).problems).toEqual([])
        return { requests: traffic.requests, downloaded: traffic.downloaded, uploaded }
      }
      for (const machine of [b, a]) await machine.join({ repository: 'rclone:server:bucket/repo' })

      const size = () => ids.reduce((total, id) => total + fs.statSync(logOf(a.root, id)).size, 0)
      const before = size()
      for (const id of ids) await a.work(id, (transcript) => [1, 2, 3, 4].flatMap(() => transcript.turn()))
      const added = size() - before
      const budget = 1.2 * added + 100_000
      const sending = await costOf(() => a.sync())
      const taking = await costOf(() => b.sync())
      const idle = await costOf(() => b.sync())
      expect(await b.view()).toEqual(await a.view())
      expect([sending.uploaded, sending.downloaded, taking.uploaded].filter((bytes) => bytes > budget)).toEqual([])
      // What it fetches, it stores in its own folder and reads back.
      expect(taking.downloaded).toBeLessThan(budget + added)
      expect([idle.requests <= 12, idle.uploaded]).toEqual([true, 0])
    },
  )
})
