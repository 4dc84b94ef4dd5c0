import { translationOf } from '../catalogue.js'
import type { verify as english } from '../en/verify.js'

export const verify = translationOf<typeof english>()({})
