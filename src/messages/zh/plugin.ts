import { translationOf } from '../catalogue.js'
import type { plugin as english } from '../en/plugin.js'

export const plugin = translationOf<typeof english>()({
  'plugin.command': '备份、同步、导出和恢复会话',
  'plugin.usage':
    '用法：/pack、/pack sync [仓库]、/pack export [文件]、/pack restore 来源 [--here]、/pack doctor、/pack off 或 /pack on。',
  'plugin.unsupported':
    'dsh-pack 插件需要 DSH 0.2，且会话须保存在默认位置，因此它在这里不会运行。请移除插件，改用 dsh-pack 命令。',
  'plugin.not-set': '还没有任何备份。要开始备份，请输入 /pack sync 和一个文件夹，如 /pack sync ~/OneDrive/dsh。',
  'plugin.sync-needs-path': '请只输入 /pack sync，或在后面加上文件夹的路径，如 /pack sync ~/OneDrive/dsh。',
  'plugin.export-needs-file': '请给出这台电脑上的文件路径，如 /pack export ~/session.dshpack。',
  'plugin.on': '每一轮对话都会备份到 {repository}。',
  'plugin.off': '到 {repository} 的备份已关闭。输入 /pack on 可重新开启。',
  'plugin.last-backup': '上次备份：{time}。',
  'plugin.busy': '正在同步。',
  'plugin.failed': '备份自 {time} 起一直失败：{reason}',
  'plugin.problem': '问题：{message}',
  'plugin.session-problems': '有 {count} 个问题涉及个别会话（{codes}）。运行 `dsh-pack schedule status` 可查看详情。',
  'plugin.more-problems': '另有 {count} 个问题。',
  'plugin.held-back': '有 {count} 个会话在其他电脑上有改动，但已在这里打开。这些改动会在下次启动 DSH 时同步过来。',
  'plugin.unplaced':
    '其他电脑上有 {count} 个会话在这里没有项目文件夹。请在 DSH 中打开该项目的 git 克隆，或运行一次 `dsh-pack sync --map 旧路径=新路径`。',
  'plugin.arrived': '来自其他电脑：新增或更新 {sessions} 个会话，移除 {removed} 个，更改 {others} 处标记或名称。',
  'plugin.exported': '已保存到 {path}（{size}）。其中有完整的对话，包括对话里的任何机密。',
  'plugin.restored': '新增或更新了 {count} 个会话，{kept} 个无需更改。',
  'plugin.restore-open':
    '有 {count} 个会话已在 DSH 中打开，因此未作更改。请重新启动 DSH，在打开它们之前从另一个会话执行恢复。',
  'plugin.restore-unmapped':
    '其中一些会话在这台电脑上没有项目文件夹。加上 --here 可把它们放进当前会话的项目，或者使用带 --map 的 `dsh-pack restore`。',
  'plugin.healthy': '已检查 {count} 个会话，没有发现问题。',
  'plugin.findings':
    '已检查 {count} 个会话。发现：{codes}。要查看详情并修复，请退出 DSH 后运行 `dsh-pack doctor --deep`。',
  'plugin.session-open': '会话 {session} 已在 DSH 中打开，因此保持原样。',
  'plugin.not-listed': 'DSH 拒绝了对会话列表的一处更改：{reason}',
  'plugin.unfinished': ['dsh-pack 命令对 {root} 的一次更改被中断了。', '请退出 DSH，然后重新运行该命令。'],
  'plugin.stopped': '任务在完成之前停止了。',
  'plugin.alarm': 'dsh-pack 无法备份你的会话。{reason}',
  'plugin.label-repository': '备份仓库',
  'plugin.label-sync': '立即同步',
  'plugin.label-on': '每轮对话后及每分钟自动同步',
  'plugin.label-dismiss': '知道了',
  'plugin.active': '插件会在 DSH 运行期间备份 {root}。',
  'plugin.reminder': '插件对 {root} 的上一次备份以状态 {status} 结束：{reason}',
})
