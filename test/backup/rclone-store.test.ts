import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import { createServer, request } from 'node:http'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { startRemote } from '../../fixtures/remote-server.js'
import { openStore } from '../../src/sources/repository/stores/open-store.js'
import { putFile } from '../../src/sources/repository/stores/store.js'
import { backup } from '../../src/index.js'
import { collect } from '../../src/system/chunks.js'
import { lacks, startCli, until } from '../support/cli.js'
import { edit, filesIn, flipped, scratch } from '../support/files.js'
import { needs } from '../support/platform.js'
import { expectWhole } from '../support/repositories.js'
import { twoMachines } from '../support/roots.js'

const BYTES = randomBytes(300_000)

/** A real server behind a proxy. `network.fault` may answer a request with a status, cut it short, or stall it. */
async function unreliableRemote(protocol: 's3' | 'webdav', at = scratch()) {
  const remote = await startRemote(protocol, at)
  onTestFinished(remote.stop)
  const { server } = JSON.parse(execFileSync('rclone', ['config', 'dump'], { env: process.env, encoding: 'utf8' }))
  const setting = protocol === 's3' ? 'endpoint' : 'url'
  const { port } = new URL(server[setting])

  const network = {
    requests: [] as string[],
    fault: (() => undefined) as (request: string) => number | 'cut' | 'stall' | false | undefined,
  }
  const proxy = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming
    network.requests.push(`${method} ${url}`)
    const fault = network.fault(`${method} ${url}`)
    if (fault === 'stall') return
    if (typeof fault === 'number') return void incoming.resume().on('end', () => outgoing.writeHead(fault).end())
    const forwarded = request({ host: '127.0.0.1', port, method, path: url, headers }, (response) => {
      outgoing.writeHead(response.statusCode, response.headers)
      if (fault !== 'cut') response.pipe(outgoing)
      else response.once('data', (chunk) => outgoing.write(chunk.subarray(0, 1000), () => outgoing.destroy()))
    })
    incoming.pipe(forwarded.on('error', () => outgoing.destroy()))
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void proxy.close().closeAllConnections())
  const address = `${setting}=http://127.0.0.1:${proxy.address().port}`
  execFileSync('rclone', ['config', 'update', 'server', address], { env: process.env })
  return { network, served: remote.served }
}

async function storeWithFile(protocol: 's3' | 'webdav', location = 'rclone:server:bucket/repo') {
  const remote = await unreliableRemote(protocol)
  const store = await openStore(location, undefined)
  await putFile(store, 'origin/packs/one', [BYTES])
  const read = (name: string, offset = 0, length = BYTES.length) =>
    collect(store.read(`origin/${name}`, offset, length))
  return { ...remote, store, read }
}

describe.skipIf(lacks('rclone'))('the rclone store', () => {
  describe.each(['s3', 'webdav'] as const)('on %s', (protocol) => {
    it('gives fewer bytes only of a file that is shorter', async () => {
      const { store, network, read } = await storeWithFile(protocol)
      await store.touch('origin/empty')
      expect(await read('packs/one', BYTES.length - 5, 100)).toEqual(BYTES.subarray(-5))
      expect(await read('packs/one', BYTES.length + 5, 100)).toHaveLength(0)
      expect(await read('empty')).toHaveLength(0)
      await expect(read('packs/absent')).rejects.toMatchObject({ code: 'ENOENT' })
      await expect(read('absent/absent')).rejects.toMatchObject({ code: 'ENOENT' })

      for (const status of [403, 404, 500]) {
        for (const refused of [/^GET .*\/one/, /\/one/]) {
          network.fault = (request) => refused.test(request) && status
          await expect(read('packs/one'), `${status} on ${refused}`).rejects.toMatchObject({ code: 'remote' })
        }
      }
      network.fault = (request) => /^GET .*\/one/.test(request) && 'cut'
      await expect(read('packs/one')).rejects.toMatchObject({ code: 'remote' })
    })

    it('carries on with a download that is cut, and an upload that is refused once', async () => {
      const { store, network, read } = await storeWithFile(protocol)
      const faults = ['cut', 'cut']
      network.fault = (request) => /^GET .*\/one/.test(request) && faults.pop()
      expect((await read('packs/one', 7)).equals(BYTES.subarray(7))).toBe(true)
      faults.push(503)
      network.fault = (request) => /^PUT .*\/two/.test(request) && faults.pop()
      await putFile(store, 'origin/packs/two', [BYTES])
      expect([faults, (await read('packs/two')).equals(BYTES)]).toEqual([[], true])

      network.fault = (request) => request.startsWith('PUT') && 503
      await expect(putFile(store, 'origin/packs/three', [BYTES])).rejects.toMatchObject({ code: 'remote' })
    })

    it('makes few requests, and removes only what it is told to', async () => {
      const { store, network, read } = await storeWithFile(protocol)
      const names = ['packs/a', 'packs/b', 'packs/c', 'snapshots/a', 'snapshots/[b]*'].map((name) => `origin/${name}`)
      for (const name of names) await putFile(store, name, [Buffer.from(name)])
      const cost = async (operation: () => Promise<unknown>) => {
        network.requests.length = 0
        await operation()
        return network.requests.length
      }
      expect({
        write: await cost(() => store.touch('origin/lock')),
        read: await cost(() => read('packs/one')),
        listTop: await cost(() => store.listTop()),
        list: await cost(() => store.list('origin')),
        removeOne: await cost(() => store.remove(['origin/lock'])),
        removeFive: await cost(() => store.remove([...names, 'origin/packs/absent'])),
      }).toEqual({
        write: protocol === 's3' ? 2 : 3,
        read: 2,
        listTop: 1,
        list: protocol === 's3' ? 1 : 3,
        removeOne: 2,
        removeFive: 8,
      })
      await store.remove(['absent/a', 'absent/b'])
      expect(await store.list('origin')).toEqual([{ name: 'packs/one', size: BYTES.length }])
    })
  })

  it('never gives part of a listing as the whole', async () => {
    const { store, network } = await storeWithFile('webdav')
    await putFile(store, 'origin/snapshots/one', [BYTES])
    for (const status of [403, 404, 503]) {
      network.fault = (request) => request.includes('/snapshots') && status
      await expect(store.list('origin'), String(status)).rejects.toMatchObject({ code: 'remote' })
    }
  })

  it('reports bytes that cannot be decrypted as damage', async () => {
    const { store, served } = await storeWithFile('webdav', 'rclone:secret:')
    edit(filesIn(served)[0], (bytes) => flipped(bytes, 2))
    await expect(collect(store.read('origin/packs/one', 0, 100))).rejects.toMatchObject({ code: 'EIO' })
  })

  it('sees a night through though every kind of request is refused once', async () => {
    const { at, A } = await twoMachines()
    const { network } = await unreliableRemote('webdav', at)
    const refused = new Set()
    network.fault = (request) => !refused.has(request) && refused.add(request) && 503
    const repository = 'rclone:server:bucket/repo'
    expect((await backup({ root: A, repository })).problems).toEqual([])
    network.fault = () => undefined
    await expectWhole(repository)
  })

  it('ends at one Ctrl-C while the server hangs, and the next night works', async (test) => {
    needs(test, 'signals')
    const { at, A } = await twoMachines()
    const { network } = await unreliableRemote('webdav', at)
    const repository = 'rclone:server:bucket/repo'
    let hangs = false
    network.fault = (request) => {
      hangs ||= /^PUT .*\.pack/.test(request)
      return hangs && 'stall'
    }
    // With this, rclone itself would wait for ever.
    const { child, ended } = startCli(['backup', repository, '--root', A], { RCLONE_TIMEOUT: '24h' })
    onTestFinished(() => void child.kill('SIGKILL'))
    await until(() => hangs)
    child.kill('SIGINT')
    expect((await ended).status).toBe(130)
    network.fault = () => undefined
    expect((await backup({ root: A, repository })).problems).toEqual([])
  })
})

it('refuses an rclone that is too old, and names the oldest that will do', async (test) => {
  needs(test, 'POSIX programs')
  const program = scratch()('rclone')
  fs.writeFileSync(program, '#!/bin/sh\necho "rclone v1.53.3-DEV"\n', { mode: 0o700 })
  vi.stubEnv('DSH_PACK_RCLONE', program)
  onTestFinished(() => void vi.unstubAllEnvs())
  await expect(openStore('rclone:server:x', undefined)).rejects.toMatchObject({
    code: 'no-rclone',
    message: expect.stringMatching(/1\.56 or later.*1\.53/),
  })
})

it('keeps the cause of a local read that fails', async () => {
  const at = scratch()
  const store = await openStore(at(), undefined)
  await putFile(store, 'file', [BYTES])
  const readFailingWith = async (code: string) => {
    const spy = vi.spyOn(fs, 'readSync').mockImplementation(() => {
      throw Object.assign(new Error(code), { code, syscall: 'read' })
    })
    return collect(store.read('file', 0, 10)).finally(() => spy.mockRestore())
  }
  await expect(readFailingWith('EIO')).rejects.toMatchObject({ code: 'EIO' })
  await expect(readFailingWith('EACCES')).rejects.toMatchObject({ code: 'EACCES', path: at('file') })
  await expect(collect(store.read('absent', 0, 10))).rejects.toMatchObject({ code: 'ENOENT' })
})
