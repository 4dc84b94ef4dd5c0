import { translationOf } from '../catalogue.js'
import type { session as english } from '../en/session.js'

export const session = translationOf<typeof english>()({})
