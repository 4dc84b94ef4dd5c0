// Tells a set-up file that was edited from one that was lost. An old version of an edited file is the policy's to drop.
import { isSetupFile } from '../../../sources/source.js'
import type { PlainEntry } from '../../../sources/catalog/catalog.js'
import type { SnapshotRef } from '../../../sources/repository/format/names.js'
import type { Range } from '../../../sources/repository/format/range.js'
import type { Content } from '../../../sources/repository/format/records.js'
import type { Snapshot } from '../../../sources/repository/format/snapshot.js'
import { append } from '../../../system/collections.js'

export interface StoredSetupFile {
  snapshot: SnapshotRef
  entry: PlainEntry
  ranges: Range[]
}

/** Those with bytes: a link, or a file that is empty or was left out, neither needs a holder nor is one. */
export function setupFilesAmong({ ref, records }: Snapshot, contents: ReadonlyMap<string, Content>): StoredSetupFile[] {
  const files: StoredSetupFile[] = []
  for (const entry of contents.size > 0 ? records.files.values() : []) {
    const ranges = contents.get(entry.file)?.ranges
    if (ranges && isSetupFile(entry) && entry.size > 0) files.push({ snapshot: ref, entry, ranges })
  }
  return files
}

function keysOf({ entry: { path, folderId }, ranges }: StoredSetupFile): string[] {
  const bytes = ranges.map(([, , length, checksum]) => `${length}:${checksum}`)
  // After a wipe DSH writes its default files again under the same paths, but in new folders.
  return [JSON.stringify(['bytes', bytes]), JSON.stringify(['place', path, folderId])]
}

/** The set-up of the snapshots that stay. */
export class HeldSetup {
  readonly #byKey = new Map<string, StoredSetupFile[]>()

  add(file: StoredSetupFile): void {
    for (const key of keysOf(file)) append(this.#byKey, key, file)
  }

  /** Files with the same bytes, under any path, and later versions of this one. */
  holdersOf(file: StoredSetupFile): StoredSetupFile[] {
    return keysOf(file).flatMap((key) => this.#byKey.get(key) ?? [])
  }
}
