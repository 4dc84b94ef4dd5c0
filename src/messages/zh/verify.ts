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
  'verify.no-snapshot': '{path} 中没有快照。',
  'verify.snapshots-lost': '因此有 {count} 个快照无法打开：{ids}。',
  'verify.second-copy': '它的第二份副本完好，所以没有快照受影响。两份本应相同，请用那一份覆盖它。',
  'verify.not-needed': '没有快照需要损坏的那部分。',
  'verify.harm':
    '这影响到 {snapshotCount} 个快照（{snapshots}）中的 {sessionCount} 个会话（{sessions}）。运行 `dsh-pack backup --rehash` 可重新保存 DSH 文件夹中还有的内容。',
})
