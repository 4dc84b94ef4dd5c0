import { PackError } from '../system/errors.js'
import { addonZstd, nodeZstd, type Zstd } from './backends.js'

function loadZstd(): Zstd {
  const found = addonZstd() ?? nodeZstd()
  if (found) return found
  throw new PackError(
    'no-zstd',
    `The zstd addon (@mongodb-js/zstd) does not load on this system, and Node ${process.versions.node} has no zstd of its own.`,
    'Run dsh-pack on Node 24, or on Node 22.15 or a later 22.',
  )
}

/** Chosen as the module loads, so that a missing decoder can never be taken for a corrupt log. */
export const zstd = loadZstd()
