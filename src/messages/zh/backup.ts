import { translationOf } from '../catalogue.js'
import type { backup as english } from '../en/backup.js'

export const backup = translationOf<typeof english>()({})
