import { translationOf } from '../catalogue.js'
import type { sync as english } from '../en/sync.js'

export const sync = translationOf<typeof english>()({
  'sync.which-repository': [
    '{root} 还没有同步过，或者没有记住它的备份仓库。',
    '请指定一次备份仓库，例如 `dsh-pack sync ~/Dropbox/dsh`。',
  ],
  'sync.nothing-anywhere': [
    '{location} 没有备份仓库，{root} 中也没有会话。',
    '请检查这两个路径。如果备份仓库在同步盘中，请等它同步完成。',
  ],
  'sync.not-remembered': '无法保存本次的参数，下次同步时需要重新指定：{reason}',
  'sync.not-arrived':
    '{machine} 的部分工作暂时无法取回：{reason}。如果同步盘还在传输，请稍后再同步；否则请在那台电脑上运行 `dsh-pack backup`，它会重新保存这些内容。',
  'sync.bad-ledger':
    '无法读取 {machine} 的标记、名称和删除记录，因此只取回了它的会话。请更新 dsh-pack，并在那台电脑上再同步一次。',
  'sync.damaged-there': '会话 {id} 在 {machine} 上已损坏，因此没有取回那份副本。',
  'sync.removal-waits':
    '会话 {id} 已在另一台电脑上被移除。它暂时保留在本机，因为日志副本 {path} 中有被移除的那份所没有的对话轮次。要把它们并入日志，请运行：{command}',
  'sync.removal-lost': '会话 {id} 在一台电脑上被删除，但在另一台上有更新的工作，因此予以保留。',
  'sync.vanished':
    '会话 {session} 从本机消失了，但不是用 `dsh-pack remove` 删除的。同步不会把它取回，也不会在其他电脑上删除它。要找回它：{restore}  要在所有电脑上删除它，请在 {machine} 上运行：{remove}',
  'sync.unplaced':
    '项目 {from} 在本机没有对应的文件夹，因此跳过了它的 {sessions} 个会话。请用 --map 为它指定文件夹。如果它是 git 项目，也可以在本机的 DSH 中打开它的克隆。',
  'sync.unused-map': '--map {from} 目前不适用于其他电脑的任何会话，已记住以备后用。',
  'sync.waiting': 'DSH 正在 {root} 上运行，其他电脑的工作还在等待。请退出 DSH 后再同步，或者加上 --wait。',
  'sync.unfinished': '对 {root} 的一次更改被中断了，而 DSH 正在运行，因此没有取回任何内容。请退出 DSH 后再同步。',
  'sync.nothing-taken': '没有从其他电脑取回任何内容',
  'sync.phase-waiting': '正在等待 DSH 退出',
  'sync.total-removed': '删除 {count} 个',
  'sync.total-marks': '更改 {count} 个归档或置顶标记',
  'sync.total-names': '重命名 {count} 个工作区',
  'sync.removed': '{id}  {title}：已在另一台电脑上删除',
  'sync.arrived': '来自其他电脑：{totals}。',
  'sync.arrived-dry': '试运行。来自其他电脑：{totals}。',
  'sync.arrived-waiting': '来自其他电脑，正在等待：{totals}。',
  'sync.nothing-new': '{machines} 没有新内容。',
  'sync.alone': '还没有其他电脑使用这个备份仓库。',
  'sync.nothing-to-send': '没有需要存入 {repository} 的新内容。',
})
