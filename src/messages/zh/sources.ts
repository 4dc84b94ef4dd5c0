import { translationOf } from '../catalogue.js'
import type { sources as english } from '../en/sources.js'

export const sources = translationOf<typeof english>()({
  'sources.left-out': '已跳过 {path}。{reason}',
  'sources.vanished': '它在被读取之前已被删除。',
  'sources.replaced': '它在读取过程中被替换了。请重新运行此命令。',
  'sources.unreadable': '无法读取它：{reason}。请检查该磁盘，并关闭正在占用此文件的程序。',
  'sources.too-large': '存档不能包含 8 GiB 或更大的文件。',
  'sources.rest-unread': '导出时无法读取其余部分（{reason}）',
  'sources.cut-short': '存档中只有 {path} 的前 {offset} 个字节。{reason}',
})
