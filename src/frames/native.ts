import { msg } from '../messages/message.js'
import { PackError } from '../system/errors.js'
import { addonZstd, nodeZstd, type Zstd } from './backends.js'

function loadZstd(): Zstd {
  const found = addonZstd() ?? nodeZstd()
  if (found) return found
  throw new PackError('no-zstd', msg('frames.no-zstd', { node: process.versions.node }))
}

/** Chosen as the module loads, so that a missing decoder can never be taken for a corrupt log. */
export const zstd = loadZstd()
