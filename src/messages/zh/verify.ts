import { translationOf } from '../catalogue.js'
import type { verify as english } from '../en/verify.js'

export const verify = translationOf<typeof english>()({
  'verify.harmless-damage': '{fault}。没有快照需要这些字节，但请检查该磁盘。',
  'verify.ends-otherwise': '{file} 的结尾与记录不符',
  'verify.not-a-log': '{path} 从第 0 字节起就不是可用的日志：{reason}。',
  'verify.damaged': '{path} 在第 {offset} 字节处损坏：{reason}。',
  'verify.torn':
    '{path} 的末尾有未写完的内容，从第 {offset} 字节开始（共 {size} 字节）。DSH 会保留完整的行。如果这是一个副本，说明复制不完整。',
  'verify.unreadable': '无法读取 {path}：{reason}。',
  'verify.nothing': ['{path} 中没有可以校验的内容。', '请指定存档、备份仓库、日志，或者包含它们的文件夹。'],
  'verify.wrong-content': '{file} 的内容与文件名不符',
})
