import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join, relative } from 'node:path'
import { onTestFinished } from 'vitest'
import { removeTree } from '../../src/system/write.js'

export const isWindows = process.platform === 'win32'

export function makeScratch() {
  return fs.realpathSync.native(fs.mkdtempSync(join(tmpdir(), 'dsh-pack-test-')))
}

export function remove(path: string) {
  removeTree(path)
}

/** Names paths in a folder that is removed after the test. */
export function scratch() {
  const base = makeScratch()
  onTestFinished(() => remove(base))
  return (...names: string[]) => join(base, ...names)
}

export function folder(path: string) {
  fs.mkdirSync(path, { recursive: true })
  return path
}

/** DSH fills `profiles/` with links, which no copy needs. */
export function copy(from: string, to: string) {
  remove(to)
  fs.cpSync(from, to, { recursive: true, preserveTimestamps: true, filter: (path) => path !== join(from, 'profiles') })
  return to
}

export function filesIn(path: string): string[] {
  if (!fs.existsSync(path)) return []
  return fs.readdirSync(path, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name === 'profiles') return []
    return entry.isDirectory() ? filesIn(join(path, entry.name)) : [join(path, entry.name)]
  })
}

/** Every file's digest, by its path within the folder. */
export function tree(path: string, { history = false } = {}) {
  const entries = filesIn(path).map((file) => [
    relative(path, file).replaceAll('\\', '/'),
    createHash('sha1').update(fs.readFileSync(file)).digest('hex'),
  ])
  return Object.fromEntries(entries.filter(([name]) => history || !name.startsWith('.dsh-pack/')))
}

export function edit(path: string, change: (bytes: Buffer) => Buffer | string) {
  const changed = change(fs.readFileSync(path))
  fs.chmodSync(path, 0o600)
  fs.writeFileSync(path, changed)
}

export function flipped(bytes: Buffer, offset: number, bit = 0) {
  const result = Buffer.from(bytes)
  result[offset < 0 ? bytes.length + offset : offset] ^= 1 << bit
  return result
}

export function readJson(path: string) {
  return JSON.parse(fs.readFileSync(path, 'utf8'))
}

export function editJson(path: string, change: (value: ReturnType<typeof readJson>) => unknown) {
  const value = readJson(path)
  change(value)
  fs.writeFileSync(path, `${JSON.stringify(value, null, 2)}\n`)
}
