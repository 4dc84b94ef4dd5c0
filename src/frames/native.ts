import module from 'node:module'
import type Zstd from '@mongodb-js/zstd'
import { attempt } from '../system/errors.js'

// Importing a CommonJS package would cost 10 ms more at each start.
const load = module.createRequire(import.meta.url)

/** The package's entry makes a whole diagnostic report to tell glibc from musl, which takes a tenth of a short command. */
function glibcBinding(): unknown {
  if (process.platform !== 'linux') return undefined
  const target = `linux-${process.arch}-gnu`
  return attempt((): unknown => load(`@mongodb-js/zstd-${target}/zstd.${target}.node`))
}

/** libzstd on the thread pool, for whole buffers. */
export const zstd = (glibcBinding() ?? load('@mongodb-js/zstd')) as typeof Zstd
