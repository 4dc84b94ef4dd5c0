import { translationOf } from '../catalogue.js'
import type { prune as english } from '../en/prune.js'

export const prune = translationOf<typeof english>()({
  'prune.not-converted': [
    '{location} 中的快照 {id} 转换为新格式后无法正确读回，因此保持原样。',
    '请检查该磁盘或服务器。',
  ],
})
