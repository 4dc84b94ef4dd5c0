import fs from 'node:fs'
import { inRoot } from '../../dsh/layout.js'
import { sum } from '../../system/collections.js'
import { attempt } from '../../system/errors.js'
import type { Job } from '../../system/job.js'
import { listIfReadable } from '../../system/read.js'

export interface FileSize {
  /** In the root. */
  path: string
  size: number
}

/** The files beneath a folder of the root. Hard links count once, and links within it are not followed. */
export async function filesBeneath(root: string, top: string, job: Job): Promise<FileSize[]> {
  const files: FileSize[] = []
  const linked = new Set<bigint>()
  const folders = [top]
  for (const folder of folders) {
    for (const entry of listIfReadable(inRoot(root, folder))) {
      const path = `${folder}/${entry.name}`
      if (entry.isDirectory()) folders.push(path)
      // Windows numbers its files beyond what a float can tell apart.
      const stats = entry.isFile() ? attempt(() => fs.statSync(inRoot(root, path), { bigint: true })) : undefined
      if (!stats || linked.has(stats.ino)) continue
      if (stats.nlink > 1) linked.add(stats.ino)
      files.push({ path, size: Number(stats.size) })
    }
    await job.advance()
  }
  return files
}

export function sizeOf(files: Iterable<{ size: number }>): number {
  return sum(files, ({ size }) => size)
}
