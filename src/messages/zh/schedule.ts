import { translationOf } from '../catalogue.js'
import type { schedule as english } from '../en/schedule.js'

export const schedule = translationOf<typeof english>()({
  'schedule.cron-advice': '如果电脑当晚关机或休眠，cron 会跳过那次备份。',
  'schedule.windows-advice': '该任务在你登录期间运行。如果错过某一晚，会在你下次登录后不久补做。',
  'schedule.launchd-advice': '如果这台 Mac 当时在睡眠，唤醒后会补做备份；如果已关机，则跳过那一晚。',
  'schedule.systemd-advice':
    '如果错过某一晚，会在你下次登录时补做。运行 `loginctl enable-linger` 可让它在你注销后也能运行。',
  'schedule.not-installed': '没有安装 {program}。',
  'schedule.choose-another': '请用 --scheduler 换一个计划程序，或者用 --print 查看任务内容后自行设置。',
  'schedule.program-gone':
    '备份到 {repository} 的每晚备份要运行 {program}，但它已不存在。请重新运行 `dsh-pack schedule install`。',
  'schedule.failed': '备份到 {repository} 的每晚备份以状态 {status} 结束：{reason}',
  'schedule.overdue': '备份到 {repository} 的每晚备份自 {time} 以来一直没有运行。',
  'schedule.job-gone': '备份到 {repository} 的每晚备份已不在 {scheduler} 中。请重新运行 `dsh-pack schedule install`。',
  'schedule.none': '还没有设置每晚备份。要设置，请运行 `dsh-pack schedule install REPO`。',
  'schedule.several': ['已设置 {count} 个每晚备份。', '请指定其中一个：'],
  'schedule.bad-record': ['{path} 已损坏：{reason}。', '请删除它，然后重新运行 `dsh-pack schedule install`。'],
  'schedule.rclone-variables':
    '当前 shell 的 RCLONE_CONFIG_… 变量可能含有机密，不会传给该任务。远程存储必须写在 rclone 的配置文件中。',
  'schedule.npx': [
    '这个 dsh-pack 是从 npx 的缓存运行的，npm 随时可能删除该缓存。',
    '请用 `npm install -g` 安装后重新运行。',
  ],
  'schedule.bad-clock': ['--at {typed} 不是有效的时刻。', '写法如 03:00 或 23:30。'],
  'schedule.control-character': ['{path} 含有控制字符，计划程序无法使用。', '请换一个路径。'],
  'schedule.backup-first': '如果你自行设置该任务，请先手动运行一次 `dsh-pack backup`。',
})
