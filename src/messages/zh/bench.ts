import { translationOf } from '../catalogue.js'
import type { bench as english } from '../en/bench.js'

export const bench = translationOf<typeof english>()({})
