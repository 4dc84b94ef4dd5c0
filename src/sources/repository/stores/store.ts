import type { Chunks, Reading } from '../../../system/chunks.js'

/** Ends the name of a file that is still being written. */
export const PENDING = '.pending'

export interface StoredFile {
  /** Below the folder that was listed, with forward slashes. A folder's ends in one. */
  name: string
  size: number
}

export interface NewFile {
  /** It does not keep the chunk. */
  write(chunk: Buffer): void
  /** Resolves once the file is durable under its name. Until then, some remotes may show it in part. */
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
  /** Keeps files readable, even if they are deleted, until the result is called. Only a disk can. */
  hold?(names: string[]): () => void
  create(name: string): Promise<NewFile>
  /** Makes an empty file, unless it is there. */
  touch(name: string): Promise<void>
  /** In no order. A file that is not there is no failure. It also works just after an interruption. */
  remove(names: string[]): Promise<void>
}

export async function putFile(store: Store, name: string, chunks: Buffer[]): Promise<void> {
  const file = await store.create(name)
  try {
    for (const chunk of chunks) file.write(chunk)
    await file.finish()
  } catch (error) {
    await file.discard()
    throw error
  }
}
