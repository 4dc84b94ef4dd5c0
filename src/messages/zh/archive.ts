import { translationOf } from '../catalogue.js'
import type { archive as english } from '../en/archive.js'

export const archive = translationOf<typeof english>()({})
