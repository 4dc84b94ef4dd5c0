import { translationOf } from '../catalogue.js'
import type { dsh as english } from '../en/dsh.js'

export const dsh = translationOf<typeof english>()({})
