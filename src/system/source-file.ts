import { type Chunks, commonLength, type Reading } from './chunks.js'
import type { FileStats } from './read.js'

/** A file's bytes, wherever they are kept. They can be read any number of times. */
export interface SourceFile {
  /** Its name within its source. */
  readonly path: string
  readonly size: number
  /** Only of a file on a disk: as it was when it was found. */
  readonly stats?: FileStats
  read(reading?: Reading): Chunks
}

export async function hasSameContent(left: SourceFile, right: SourceFile): Promise<boolean> {
  return left.size === right.size && (await commonLength(left.read(), right.read())) === left.size
}
