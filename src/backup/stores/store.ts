import type { Chunks, Reading } from '../../system/chunks.js'
import { hasCode } from '../../system/errors.js'

export interface StoredFile {
  /** Below the folder that was listed, with forward slashes. A folder's ends in one. */
  name: string
  size: number
}

export interface NewFile {
  /** It does not keep the chunk. */
  write(chunk: Buffer): void
  /** Resolves once the file is durable under its name. Until then it may be there in part. */
  finish(): Promise<void>
  discard(): Promise<void>
}

/** Where a repository's write-once files are. It offers neither an atomic rename nor an exclusive create. */
export interface Store {
  readonly location: string
  /** Reading costs a request and a transfer. */
  readonly isRemote: boolean
  /** One level of the top folder. Empty if there is none. */
  listTop(): Promise<StoredFile[]>
  /** The files of a folder and of the folders in it. */
  list(folder: string): Promise<StoredFile[]>
  /**
   * Fewer bytes only if the file is shorter. Any failure is thrown: with the code ENOENT for a missing file, and EIO for
   * a bad sector or bytes that a `crypt` remote cannot decrypt.
   */
  read(name: string, offset: number, length: number, reading?: Reading): Chunks
  create(name: string): Promise<NewFile>
  /** In no order. A file that is not there is no failure. It also works just after an interruption. */
  remove(names: string[]): Promise<void>
}

export async function putFile(store: Store, name: string, chunks: Buffer[] = []): Promise<void> {
  const file = await store.create(name)
  try {
    for (const chunk of chunks) file.write(chunk)
    await file.finish()
  } catch (error) {
    await file.discard()
    throw error
  }
}

/** Ends where the medium is damaged, as if the file did. Any other failure says nothing about the bytes, and is thrown. */
export async function* untilBadSector(chunks: Chunks): AsyncGenerator<Buffer> {
  try {
    yield* chunks
  } catch (error) {
    if (!hasCode(error, 'EIO')) throw error
  }
}
