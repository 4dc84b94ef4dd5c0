import { translationOf } from '../catalogue.js'
import type { doctor as english } from '../en/doctor.js'

export const doctor = translationOf<typeof english>()({})
