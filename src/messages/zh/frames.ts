import { translationOf } from '../catalogue.js'
import type { frames as english } from '../en/frames.js'

export const frames = translationOf<typeof english>()({
  'frames.zeros': '数据帧应该开始的位置全是零字节',
  'frames.skippable': '出现了 DSH 无法读取的可跳过帧',
  'frames.no-magic': '数据帧应该开始的位置没有 zstd 标识',
  'frames.reserved-bit': '帧头中的保留位被置位',
  'frames.reserved-block': '有一个数据块属于保留类型',
  'frames.large-block': '有一个数据块大于 128 KiB',
  'frames.hides-frames': '有一个数据帧的长度有误，遮住了它后面的数据帧',
  'frames.undecodable': '数据帧无法解压（{reason}）',
  'frames.large-window': '它的解压窗口超过了 {limit} MiB 的上限',
  'frames.wrong-checksum': '数据与校验和不符',
  'frames.incomplete': '数据帧不完整',
})
