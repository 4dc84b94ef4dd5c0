import { translationOf } from '../catalogue.js'
import type { usage as english } from '../en/usage.js'

export const usage = translationOf<typeof english>()({
  'usage.total': '{root} 中的会话及相关文件共占用 {size}。',
  'usage.unused-unknown':
    '{path} 无法完整读取，因此所有附件都按“仍在使用”统计。`dsh-pack doctor --deep` 可以检查日志。',
  'usage.no-history': '未能列出历史记录中的更改',
  'usage.bad-limit': ['--limit 后面应是不小于 1 的整数。', '请去掉它，或写成 --limit 20 这样的形式。'],
  'usage.beyond-limit': '另有 {count} 个会话因 --limit 而未列出。',
  'usage.column-kind': '类别',
  'usage.column-files': '文件数',
  'usage.column-folder': '文件夹',
  'usage.column-sessions': '会话数',
  'usage.column-age': '闲置时间',
  'usage.column-largest': '最大的会话（含子代理）',
  'usage.kind-logs': '日志',
  'usage.kind-superseded': '已被新格式版本取代的日志',
  'usage.kind-beside-logs': '日志旁的其他文件',
  'usage.kind-strays': 'DSH 无法使用的日志',
  'usage.kind-attachments': '附件',
  'usage.kind-unused-attachments': '没有会话使用的附件',
  'usage.kind-lists': 'DSH 的列表和缓存',
  'usage.kind-history': 'dsh-pack 的撤销历史记录',
  'usage.kind-quarantine': 'dsh-pack 的隔离区',
  'usage.more-workspaces': '另有 {count} 个工作区，共占用 {size}。--json 会列出全部。',
  'usage.unused-for': '{days} 天及以上未使用',
  'usage.archived': '已归档（不论时间）',
  'usage.to-move': '把会话移入冷存储（请指定另一个磁盘上的新文件）：',
  'usage.to-clear': '放弃撤销以前的更改：',
  'usage.to-delete': '永久删除已移除或被替换的会话（历史记录中可能是唯一副本）：',
})
