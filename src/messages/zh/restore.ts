import { translationOf } from '../catalogue.js'
import type { restore as english } from '../en/restore.js'

export const restore = translationOf<typeof english>()({})
