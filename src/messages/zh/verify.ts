import { translationOf } from '../catalogue.js'
import type { verify as english } from '../en/verify.js'

export const verify = translationOf<typeof english>()({
  'verify.harmless-damage': '{fault}。没有快照需要这些字节，但请检查该磁盘。',
})
