import { translationOf } from '../catalogue.js'
import type { sources as english } from '../en/sources.js'

export const sources = translationOf<typeof english>()({})
