import { translationOf } from '../catalogue.js'
import type { prune as english } from '../en/prune.js'

export const prune = translationOf<typeof english>()({})
