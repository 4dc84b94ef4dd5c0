import type * as z from 'zod/mini'
import { msg, type Text } from '../../messages/message.js'
import { attempt, PackError, reasonOf } from '../../system/errors.js'
import { type Parsed, parseJson } from '../../system/json.js'
import { type FileStats, readWithStats, slimStats, statOf, unlessMissing } from '../../system/read.js'
import { inRoot } from '../layout.js'

/** A JSON file under storages/. One that does not exist has no bytes, no value and no fault; one that cannot be read has only a fault. */
export interface StorageFile<Value> {
  path: string
  /** Taken before the bytes were read, so that a plan made from them notices any later write. */
  stats?: FileStats
  bytes?: Buffer
  value?: Value
  fault?: Text
}

export function readStorageFile<Value>(
  root: string,
  path: string,
  parse: (bytes: Buffer) => Parsed<Value>,
): StorageFile<Value> {
  let file: { stats: FileStats; bytes: Buffer } | undefined
  try {
    file = unlessMissing(() => readWithStats(inRoot(root, path)))
  } catch (error) {
    const stats = attempt(() => statOf(inRoot(root, path)))
    return { path, stats: stats && slimStats(stats), fault: msg('dsh.unreadable', { reason: reasonOf(error) }) }
  }
  if (!file) return { path }
  const { value, fault } = parse(file.bytes)
  return { path, stats: file.stats, bytes: file.bytes, value, fault }
}

export function parserOf<Schema extends z.ZodMiniType>(schema: Schema): (bytes: Buffer) => Parsed<z.infer<Schema>> {
  return (bytes) => parseJson(schema, bytes)
}

/** We read past a byte-order mark. DSH does not. */
export function hasByteOrderMark({ bytes }: StorageFile<unknown>): boolean {
  return bytes?.[0] === 0xef
}

export function badStorage(root: string, path: string, cause: Text): PackError {
  return new PackError('bad-storage', msg('dsh.bad-storage', { path: inRoot(root, path), reason: cause }))
}
