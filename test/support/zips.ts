import fs from 'node:fs'
import { relative, sep } from 'node:path'
import { pack } from 'tar-stream'
import { ZipFile } from 'yazl'
import { collect } from '../../src/system/chunks.js'
import { filesIn } from './files.js'

export type Entry = [name: string, bytes: Buffer | string, options?: object]

export function entriesOf(folder: string, prefix = ''): Entry[] {
  return filesIn(folder).map((path) => [prefix + relative(folder, path).replaceAll(sep, '/'), fs.readFileSync(path)])
}

export function zipOf(entries: Entry[]) {
  const zip = new ZipFile()
  for (const [name, bytes, options] of entries) zip.addBuffer(Buffer.from(bytes), name, options)
  zip.end()
  return collect(zip.outputStream as AsyncIterable<Buffer>)
}

export function tarOf(entries: Entry[]) {
  const tar = pack()
  for (const [name, bytes, options] of entries) tar.entry({ name, ...options }, Buffer.from(bytes))
  tar.finalize()
  return collect(tar)
}

/** Puts other bytes of the same length in a ZIP's names, for what no library would write. */
export function renamed(zip: Buffer, from: string, to: Buffer | string) {
  return Buffer.from(zip.toString('latin1').replaceAll(from, Buffer.from(to).toString('latin1')), 'latin1')
}

/** As Explorer writes it: made on DOS, with no flag for UTF-8. */
export function asFromWindows(zip: Buffer) {
  const bytes = Buffer.from(zip)
  for (let at = bytes.indexOf('PK\x01\x02'); at >= 0; at = bytes.indexOf('PK\x01\x02', at + 4)) {
    bytes[at + 5] = 0
    bytes[at + 9] &= ~8
  }
  return bytes
}
