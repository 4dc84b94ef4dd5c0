import { translationOf } from '../catalogue.js'
import type { common as english } from '../en/common.js'

export const common = translationOf<typeof english>()({
  'common.sentences': '{before}{next}',
  'common.list-separator': '、',
  'common.about-session': '会话 {session}：{text}',
  'common.sessions': '{count} 个会话',
})
