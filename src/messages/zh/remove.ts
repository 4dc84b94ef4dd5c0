import { translationOf } from '../catalogue.js'
import type { remove as english } from '../en/remove.js'

export const remove = translationOf<typeof english>()({
  'remove.say-which': [
    '请指明要移除哪些会话。',
    '可以给出 ID，或使用 --workspace、--title、--before、--since、--archived、--all。`dsh-pack list` 接受同样的选择条件。',
  ],
  'remove.has-stray': [
    '无法移除会话 {session}，因为 DSH 无法使用 {path}：{reason}。',
    '未做任何更改。请先运行 `dsh-pack doctor --fix`。',
  ],
  'remove.subagent-alone': ['{session} 是 {parent} 的子代理，不能单独移除。', '请移除该会话，它的子代理会一并移除。'],
  'remove.attachments-stay':
    '附件都保留了，因为 {path} 无法完整读取，它可能还在使用这些附件。`dsh-pack doctor --deep` 可以检查日志。',
  'remove.file-stays': '{path} 保留在原处，因为它无法从副本中恢复。{reason}',
  'remove.summary-into': '{count} 个会话，移入 {into}',
  'remove.bad-into': [
    '--into 后面应是可以读回的文件或备份仓库。',
    '请给出文件（如 old-sessions.dshpack）、文件夹或 rclone:REMOTE:PATH。',
  ],
  'remove.overwrite-needs-file': ['--overwrite 只适用于 --into 指定的文件。', '请去掉它。'],
  'remove.into-root': ['{into} 位于 DSH 文件夹 {root} 之内。', '请换一个位置，最好在另一个磁盘上。'],
  'remove.holds-removed': ['{path} 中可能有此前移除的 {count} 个会话的唯一副本。', '请换一个文件名。'],
  'remove.copy-lacks': [
    '{into} 中的副本与 {path} 现在的内容不一致，因此没有移除任何内容。',
    '请确认 DSH 已退出，然后重试。如果仍然失败，请换一个磁盘，并运行 `dsh-pack doctor --deep`。',
  ],
  'remove.whole-backup': '快照 {snapshot} 是全部会话的备份，清理时不会删除它。',
  'remove.kept-for-good': '存有已移除的会话',
  'remove.since-backup': '有 {count} 个会话已用 `dsh-pack remove` 移除，其最后一份备份在快照 {snapshot} 中。',
  'remove.cannot-undo': [
    '上次更改把会话移入了冷存储，历史记录中没有这些会话。',
    '要取回它们：{command}',
    '要撤销更早的更改，请先运行：{clear}',
  ],
  'remove.not-freed': '会话已复制并移除，但空间没有释放（可运行 `{command}` 释放）',
  'remove.what': '{count} 个会话和 {attachments} 个附件（{size}）',
  'remove.nothing-left': '没有需要移除的内容了。',
  'remove.would-remove': '将从 {root} 移除 {what}。未做任何更改。',
  'remove.would-move': '将把 {what}移入 {into}。未做任何更改。',
  'remove.removed': '已从 {root} 移除 {what}。',
  'remove.moved': '已把 {what}移入 {into}，副本已校验。',
  'remove.bring-back': '要取回它们：{command}',
  'remove.in-history': '它们仍保存在历史记录中，因此空间尚未释放。要永久删除：{command}',
})
