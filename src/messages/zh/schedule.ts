import { translationOf } from '../catalogue.js'
import type { schedule as english } from '../en/schedule.js'

export const schedule = translationOf<typeof english>()({})
