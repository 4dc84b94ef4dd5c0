import { translationOf } from '../catalogue.js'
import type { exporting as english } from '../en/export.js'

export const exporting = translationOf<typeof english>()({})
