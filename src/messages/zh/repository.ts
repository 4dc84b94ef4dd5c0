import { translationOf } from '../catalogue.js'
import type { repository as english } from '../en/repository.js'

export const repository = translationOf<typeof english>()({
  'repository.others-independent': '其他快照不依赖它。',
  'repository.not-delivered': ['{location} 列出了 {name}，却没有传回它的内容。', '请检查远程存储，然后重新运行命令。'],
  'repository.blank': ['备份仓库的名称是空的。', '请指定文件夹，或 rclone:REMOTE:PATH。'],
  'repository.server': [
    '服务器上的备份仓库需要通过 rclone 访问。',
    '请用 `rclone config` 设置远程存储，并写成 rclone:REMOTE:PATH。如果你指的是名称中带冒号的文件夹，请在前面加上 ./。',
  ],
  'repository.windows-path': ['{typed} 是 Windows 路径，而本机不是 Windows。', '请指定本机的文件夹。'],
  'repository.bad-remote': [
    '远程备份仓库应写成 rclone:REMOTE:PATH，其中不能带选项。',
    '请用 `rclone config` 设置 REMOTE。',
  ],
  'repository.no-rclone': [
    '{location} 需要 rclone 程序，但在 PATH 中找不到它。',
    '请安装：`winget install Rclone.Rclone`、`brew install rclone`、`apt install rclone`，或参见 rclone.org/install。',
  ],
  'repository.rclone-status': '它以状态 {status} 结束。',
  'repository.rclone-failed': [
    'rclone 访问 {location} 失败：{reason}',
    '请用 `rclone lsd` 检查远程存储，然后重新运行命令。',
  ],
  'repository.rclone-not-started': [
    '{location} 需要 rclone 程序，但无法启动 {program}：{reason}',
    '请确认它是可执行程序，而且你有权运行它。',
  ],
  'repository.old-rclone': [
    '{location} 需要 rclone {needed} 或更高版本，而 {program} 的版本是 {found}。',
    '请从 rclone.org/install 安装新版本。',
  ],
  'repository.choose-another': '请用 --snapshot 选择其他快照。运行 `dsh-pack snapshots` 可查看列表。',
  'repository.several-ids': ['有 {count} 个快照的 ID 以“{snapshot}”开头。', '请多输入几位。'],
  'repository.no-such-snapshot': [
    '{location} 中没有与“{snapshot}”对应的快照。',
    '运行 `dsh-pack snapshots` 可查看列表。日期请把年份写在前面。',
  ],
  'repository.several-machines': '{location} 中有多台电脑的快照。',
  'repository.chosen-by-date': '截至 {snapshot} 的最后一个快照是 {id}，创建于 {time}。',
  'repository.earlier-copies':
    '有些会话在这个快照中已被删除、损坏或截短，但更早的快照中还有副本。要取回，请给出它的 ID：{ids}。',
  'repository.from-earlier':
    '最新的快照中没有会话 {session} 的完整副本，因此改从快照 {snapshot}（创建于 {time}）中读取。',
  'repository.later-copy-damaged': '{note}较新的一份副本在备份仓库中损坏了。',
  'repository.longer-copy':
    '快照 {snapshot} 中有会话 {session} 更长但已损坏的副本。要修复那份副本，请先用 --snapshot 把它恢复到没有该会话的 DSH 文件夹，再按 ID 恢复该会话。',
  'repository.bad-range': '其中一部分与校验和不符',
  'repository.cut-short': '它不完整',
  'repository.line-missing': '缺少一行',
  'repository.line-too-long': '有一行超过了 256 MB 的上限',
  'repository.undecodable': '无法解压',
  'repository.snapshot-unreadable': '无法打开快照 {id}：{reason}。',
  'repository.other-snapshot': '它的内容是快照 {id}',
  'repository.other-layer': '它的内容属于另一个文件',
  'repository.not-one': [
    '{location} 不是 dsh-pack 的备份仓库。',
    '请指定运行 `dsh-pack backup` 时给出的那个文件夹，或者一个存档。',
  ],
  'repository.later-format': ['{location} 使用了更新的格式（{later}），这个 dsh-pack 无法读取。', '请更新 dsh-pack。'],
  'repository.in-dsh-folder': [
    '{location} 中是 DSH 自己的文件。`backup` 后面应该写备份的保存位置。',
    '请指定 {root} 之外的新文件夹或空文件夹，例如 {example}。放在另一块磁盘上更安全。',
  ],
  'repository.other-files': [
    '{location} 中有其他文件，而且不是 dsh-pack 的备份仓库。',
    '请指定新文件夹或空文件夹，例如 {location}/dsh-backup。',
  ],
  'repository.no-such-machine': '{location} 中没有名为“{typed}”的电脑的备份。',
  'repository.machine-unclear': '{location} 中有多台电脑的名称以“{typed}”开头。',
  'repository.choose-machine': '要选择电脑，请加上其中一项：',
  'repository.marker-lost': ['{location} 的标记文件不见了。', '请在其中新建一个名为 {marker} 的空文件。'],
  'repository.parts-differ': '其中保存的各部分拼不成 {file}',
  'repository.wrong-checksum': '它与校验和不符',
  'repository.file-missing': '{path} 不见了',
  'repository.file-damaged': '{path} 已损坏：{reason}',
  'repository.file-unreadable': '无法读取 {path}：{reason}',
  'repository.check-access': '请检查该文件的所有者、权限和所在的磁盘。不要删除它。',
  'repository.problem': '{fault}。{effect}',
  'repository.not-read-back': ['备份写入后未通过校验：{reason}。', '以前的快照没有改动。请检查该磁盘或服务器。'],
  'repository.not-searched': '无法在其中查找更早的副本。',
  'repository.file-left-out': '因此没有包含 {path}。',
  'repository.all-damaged': '选中的会话的数据都已损坏',
  'repository.first-turns-only': '因此会话 {session} 只有前 {turns} 轮对话（共 {all} 轮）。',
  'repository.log-left-out': '因此没有包含会话 {session} 的日志。',
  'repository.cannot-restore': ['无法恢复 {location}：{reason}。', '运行 `dsh-pack verify` 可查看哪些快照是完整的。'],
  'repository.see-verify': '运行 `dsh-pack verify` 可查看哪些快照是完整的。',
  'repository.snapshot-of': '{location} 的快照 {id}',
})
