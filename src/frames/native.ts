import { isMainThread } from 'node:worker_threads'
import { addonZstd, nodeZstd, type Zstd } from './backends.js'

/** A thread can be ended at any moment, and an addon's work in flight could take the whole process with it. */
export const zstd: Zstd = isMainThread ? (addonZstd() ?? nodeZstd) : nodeZstd
