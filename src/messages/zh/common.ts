import { translationOf } from '../catalogue.js'
import type { common as english } from '../en/common.js'

export const common = translationOf<typeof english>()({
  'common.sentences': '{sentences}',
  'common.sentence-separator': '',
  'common.list-separator': '、',
  'common.about-session': '会话 {session}：{text}',
  'common.sessions': '{count} 个会话',
  'common.because': '{outcome}：{reason}',
  'common.seconds': '{count} 秒',
  'common.minutes': '{count} 分钟',
  'common.hours': '{count} 小时',
  'common.days': '{count} 天',
  'common.at': '{path}：{reason}',
  'common.nothing-changed': '未做任何更改。',
  'common.phase-Checking': '正在检查',
  'common.phase-Comparing': '正在比较',
  'common.phase-Decoding': '正在解压',
  'common.phase-Exporting': '正在导出',
  'common.phase-Fetching': '正在下载',
  'common.phase-Preparing': '正在准备',
  'common.phase-Reading': '正在读取',
  'common.phase-Verifying': '正在校验',
  'common.phase-Writing': '正在写入',
  'common.phase-Backing up': '正在备份',
  'common.phase-Locating damage': '正在定位损坏之处',
  'common.phase-Reading back': '正在核对写入的内容',
})
