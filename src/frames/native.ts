import module from 'node:module'
import type Zstd from '@mongodb-js/zstd'

/** libzstd on the thread pool, for whole buffers. Importing a CommonJS package would cost 10 ms more at each start. */
export const zstd = module.createRequire(import.meta.url)('@mongodb-js/zstd') as typeof Zstd
