import { translationOf } from '../catalogue.js'
import type { prune as english } from '../en/prune.js'

export const prune = translationOf<typeof english>()({
  'prune.not-converted': [
    '{location} 中的快照 {id} 转换为新格式后无法正确读回，因此保持原样。',
    '请检查该磁盘或服务器。',
  ],
  'prune.drop-not-applied': '最近一次备份有些文件无法读取，因此没有执行 --drop-deleted。',
  'prune.last-copy': '{what} 的最后一份完整副本',
  'prune.last-attachments': '{attachments} 个附件的最后一份副本',
  'prune.last-labels': '工作区标题或标记的最后一份副本',
  'prune.nothing-deleted': '没有删除任何内容。',
  'prune.may-be-late': '同步工具可能还没把它传过来，因此一周内不会删除任何内容。',
  'prune.delete-broken':
    '如果同步工具已传完，而且你没有它的其他副本，请删除 {location}/snapshots 中快照 {ids} 的文件，然后重新清理。',
  'prune.missing': '{location} 中缺少 {count} 个快照（编号 {which}），而且没有清理过它们的记录。',
  'prune.strange-file':
    '{location}/{name} 看起来像快照，但这个文件名不是 dsh-pack 起的。没有删除任何内容。如果它是同步工具生成的，请等同步结束；否则请把它移出备份仓库。',
  'prune.recent': '最近的快照之一',
  'prune.day': '{day} 当天',
  'prune.week': '{day} 那一周',
  'prune.month': '{month} 当月',
  'prune.bad-count': ['{flag} 需要一个不小于 1 的整数。', '请去掉它，或者写成 {flag} 7 这样。'],
  'prune.drop-needs-rule': ['--drop-deleted 需要配合保留规则使用。', '请加上一条规则，例如 --keep-daily 7。'],
  'prune.newest': '最新的快照',
  'prune.future': '时间在未来',
  'prune.stopped': '清理已停止',
  'prune.space-not-freed': '快照已删除，但没能腾出它们的全部空间',
  'prune.backup-meanwhile': '本次清理期间有另一次备份完成，空间将在下次清理时腾出。',
  'prune.needs-rule': [
    '请说明要保留哪些快照。没有删除任何内容。',
    '请加上规则，例如 --keep-daily 7 --keep-weekly 4 --keep-monthly 12。',
  ],
  'prune.other-machines-only': '{location} 中没有本机 DSH 文件夹的快照。',
  'prune.back-up-first': '没有删除任何内容。请先解决该问题，或先运行 `dsh-pack backup` 创建一个完整的快照。',
  'prune.newest-damaged': '最新的快照 {id} 不完整：{reason}。',
  'prune.left-as-is': '该文件保持原样。运行 `dsh-pack verify` 可查看受影响的内容。',
})
