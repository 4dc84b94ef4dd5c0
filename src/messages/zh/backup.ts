import { translationOf } from '../catalogue.js'
import type { backup as english } from '../en/backup.js'

export const backup = translationOf<typeof english>()({
  'backup.bad-machine-name': [
    '--origin {name} 不能在所有系统上用作文件夹名。',
    '请使用不超过 64 个字母、数字、- 和 _。',
  ],
  'backup.vanished': [
    '{what}没有进行备份。',
    '如果它在某个磁盘或网络共享上，请连接后重新运行命令。',
    '如果它确实已经丢失，请手动运行 `dsh-pack backup` 并加上 --new，重新开始备份。',
  ],
  'backup.no-repository': '{location} 处没有备份仓库。',
  'backup.repository-gone': '{root} 的备份原来在 {location}，但现在找不到它。',
  'backup.made-repository': '已在 {location} 新建备份仓库。',
  'backup.would-make-repository': '将在 {location} 新建备份仓库。',
  'backup.new-not-needed': '不需要 --new，因为 {location} 中以前的备份还在。',
  'backup.not-remembered': 'dsh-pack 无法记住这个备份仓库，因此仓库丢失时将无法提醒你：{reason}',
  'backup.source-damaged': '会话 {session}：{name} 在上次备份之后损坏了。要找回它，请运行：{command}',
  'backup.source-shortened': '会话 {session}：{name} 在上次备份之后丢失了一部分内容。要找回它，请运行：{command}',
  'backup.source-gone': '会话 {session}：上次备份时还有 {name}，现在它不见了或无法读取。要找回它，请运行：{command}',
  'backup.replaced': '会话 {session}：dsh-pack 替换了 {name}。快照 {id} 中保留着原来的副本。',
  'backup.labels-lost':
    '{path} 在上次备份之后丢失了工作区标题或归档、置顶标记。快照 {id} 中还有它们。要找回，请运行：{command}',
  'backup.independent': '新快照不依赖它。',
  'backup.clock': '时钟显示现在是 {now}，但上一个快照的时间更晚，是 {last}。两个时间中有一个不对。',
  'backup.stored-again': '其中 DSH 文件夹里还有的内容已重新保存。运行 `dsh-pack verify` 可查看以前的哪些快照受到影响。',
  'backup.second-copy': '它的第二份副本完好，而且新快照不依赖其中任何一份。',
  'backup.pruned-meanwhile': [
    '本次备份期间，另一个 dsh-pack 清理了 {location}，因此快照 {id} 可能不完整。',
    '请重新备份。',
  ],
  'backup.inside-sessions': [
    '{location} 位于 {sessions} 之内，DSH 会把它当成会话。',
    '请把备份仓库放到别处，最好是另一块磁盘。',
  ],
  'backup.no-sessions': [
    '{root} 中没有会话，因此没有创建快照。',
    '请检查 --root 和 DSH_HOME。DSH 文件夹是包含 sessions/ 的那个文件夹。',
  ],
  'backup.prune-failed': '快照已创建，但清理旧快照失败',
  'backup.odd-log': '{path} 含有快照无法描述的内容，因此按原始字节保存。恢复时它会被放入隔离区。请报告此问题。',
  'backup.odd-log-cause': '快照无法描述其内容',
})
