import { translationOf } from '../catalogue.js'
import type { cli as english } from '../en/cli.js'

export const cli = translationOf<typeof english>()({})
