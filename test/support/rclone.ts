import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import fs from 'node:fs'
import { createServer, request } from 'node:http'
import { onTestFinished, vi } from 'vitest'
import { until } from './cli.js'
import { folder } from './files.js'

/**
 * Starts `rclone serve` on loopback behind a proxy that counts, and sets up the remotes `server:` and `secret:`, a
 * crypt remote on top of it.
 */
export async function serveRemote(protocol: 's3' | 'webdav', at: (...names: string[]) => string) {
  const served = folder(at('served'))
  folder(at('served', 'bucket'))
  vi.stubEnv('RCLONE_CONFIG', at('rclone.conf'))
  vi.stubEnv('NO_PROXY', '127.0.0.1')
  // rclone's S3 client cannot be combined with a custom CA bundle.
  vi.stubEnv('AWS_CA_BUNDLE', undefined)
  fs.writeFileSync(at('rclone.conf'), '')

  let [server, port] = []
  const start = async () => {
    const flags = protocol === 's3' ? ['--auth-key', 'key,secret'] : []
    server = spawn('rclone', ['serve', protocol, served, '--addr', '127.0.0.1:0', ...flags], {
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    let output = ''
    server.stderr.on('data', (chunk) => (output += chunk))
    await until(() => (port = /127\.0\.0\.1:(\d+)/.exec(output)?.[1]))
  }
  await start()

  const traffic = { requests: 0, downloaded: 0, onRequest: (description: string) => void description }
  const proxy = createServer((incoming, outgoing) => {
    const { method, url, headers } = incoming
    traffic.requests++
    traffic.onRequest(`${method} ${url} ${headers['content-length'] ?? 0}`)
    const forwarded = request({ host: '127.0.0.1', port, method, path: url, headers }, (response) => {
      outgoing.writeHead(response.statusCode!, response.headers)
      response
        .on('data', (chunk) => (traffic.downloaded += chunk.length))
        .on('error', () => outgoing.destroy())
        .pipe(outgoing)
    })
    forwarded.on('error', () => incoming.socket.destroy())
    outgoing.on('close', () => forwarded.destroy())
    incoming.pipe(forwarded)
  })
  await once(proxy.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => {
    server.kill('SIGKILL')
    proxy.closeAllConnections()
    proxy.close()
    vi.unstubAllEnvs()
  })

  const url = `http://127.0.0.1:${proxy.address().port}`
  const settings =
    protocol === 's3'
      ? ['provider=Rclone', `endpoint=${url}`, 'access_key_id=key', 'secret_access_key=secret']
      : [`url=${url}`]
  execFileSync('rclone', ['config', 'create', 'server', protocol, ...settings])
  execFileSync('rclone', [
    'config',
    'create',
    'secret',
    'crypt',
    'remote=server:bucket/encrypted',
    'password=only-for-this-test',
  ])
  return { served, traffic, restart: start, kill: () => server.kill('SIGKILL') }
}
