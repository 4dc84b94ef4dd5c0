import { translationOf } from '../catalogue.js'
import type { system as english } from '../en/system.js'

export const system = translationOf<typeof english>()({})
