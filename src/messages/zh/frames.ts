import { translationOf } from '../catalogue.js'
import type { frames as english } from '../en/frames.js'

export const frames = translationOf<typeof english>()({})
