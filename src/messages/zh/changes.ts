import { translationOf } from '../catalogue.js'
import type { changes as english } from '../en/changes.js'

export const changes = translationOf<typeof english>()({})
