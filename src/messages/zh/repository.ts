import { translationOf } from '../catalogue.js'
import type { repository as english } from '../en/repository.js'

export const repository = translationOf<typeof english>()({})
