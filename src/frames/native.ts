import { isMainThread } from 'node:worker_threads'
import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import { addonZstd, nodeZstd, type Zstd } from './backends.js'

function loadZstd(): Zstd {
  // A thread can be ended at any moment, and an addon's work in flight could take the whole process with it.
  const found = isMainThread ? (addonZstd() ?? nodeZstd()) : (nodeZstd() ?? addonZstd())
  if (found) return found
  throw new PackError('no-zstd', msg('frames.no-zstd', { node: process.versions.node }))
}

/** Chosen as the module loads, so that a missing decoder can never be taken for a corrupt log. */
export const zstd = loadZstd()
