import { translationOf } from '../catalogue.js'
import type { help as english } from '../en/help.js'

export const help = translationOf<typeof english>()({})
