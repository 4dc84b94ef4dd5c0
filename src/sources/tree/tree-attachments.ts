// A home and an export lay attachments out in different ways, but each has the hash in the path.
import { sha256Of } from '../../dsh/attachments.js'
import { append } from '../../system/collections.js'
import type { Source } from '../source.js'
import type { TreeFile } from './file-tree.js'
import { isFaultOfFile } from './left-out.js'

/** A file counts only if its bytes have the hash that is asked for. */
export function attachmentsAmong(files: TreeFile[]): Pick<Source, 'hasAttachment' | 'attachment'> {
  const candidates = new Map<string, TreeFile[]>()
  for (const file of files) {
    const hashes = file.link === undefined ? file.path.match(/(?<![0-9a-f])[0-9a-f]{64}(?![0-9a-f])/g) : null
    for (const sha256 of hashes ?? []) append(candidates, sha256, file)
  }
  return {
    hasAttachment: ({ sha256 }) => candidates.has(sha256),
    attachment: async ({ sha256 }) => {
      for (const file of candidates.get(sha256) ?? []) if (await hasHash(file, sha256)) return file
      return candidates.has(sha256) ? 'altered' : 'missing'
    },
  }
}

async function hasHash(file: TreeFile, sha256: string): Promise<boolean> {
  try {
    return (await sha256Of(file.read())) === sha256
  } catch (error) {
    if (isFaultOfFile(error)) return false
    throw error
  }
}
