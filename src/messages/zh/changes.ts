import { translationOf } from '../catalogue.js'
import type { changes as english } from '../en/changes.js'

export const changes = translationOf<typeof english>()({
  'changes.old-but-kept':
    '{folder} 已经很旧，但其中可能有别处没有的对话或文件，因此仍然保留。要删除它，请运行 `{command}`。',
  'changes.history-not-cleared': '更改已完成，但无法删除旧的历史记录：{reason}',
  'changes.kind-restore': '恢复',
  'changes.kind-sync': '同步',
  'changes.kind-move': '移动',
  'changes.kind-remove': '移除',
  'changes.kind-repair': '修复',
  'changes.kind-undo': '撤销',
  'changes.unfinished':
    '对 {root} 的一次更改被中断了，或者仍在进行。下次运行 restore、move、remove、undo 或 `doctor --fix` 时会完成或回滚它。',
  'changes.letter-case': [
    '如果把 {cwd} 的会话放进 {root}，DSH 将无法启动：它们的文件夹与 {folder} 只有大小写不同，而这个磁盘把两者视为同一个文件夹。未做任何更改。',
    '如果只想改项目名的大小写，请先用 --keep-paths 把会话移到任意别的名称，再移到新名称。',
    '如果该文件夹中没有其他项目的会话，请先把它改成任意别的名称，再改为 {slug}。',
  ],
  'changes.two-steps': '它会对同一个文件更改两次',
  'changes.unsafe': [
    '这次{kind}会导致 DSH 无法在 {root} 上启动：{reason}。',
    '未做任何更改。请运行 `dsh-pack doctor`。',
  ],
  'changes.changed-meanwhile': [
    'dsh-pack 运行期间，另一个程序更改了 {path}。',
    '请确认 DSH 已退出，然后重新运行命令。',
  ],
  'changes.temporary-files-left': '更改已完成，但有些临时文件无法删除。下次更改时会删除它们。',
  'changes.finished-first': '已先完成上次中断的{kind}（{summary}）。',
  'changes.rolled-back-first': '已先回滚上次中断的{kind}（{summary}）。',
  'changes.left-alone': '{kind}中断之后，会话 {session} 又有了变化，因此保持原样。请重新运行那条命令。',
  'changes.nothing-to-undo': [
    '{root} 没有可以撤销的恢复、移动、移除或修复。',
    '运行 `dsh-pack undo --list` 可查看历史记录。',
  ],
  'changes.clear-takes-number': ['--clear 后面应是某次更改的编号。', '运行 `dsh-pack undo --list` 可查看编号。'],
  'changes.attachment-needed': [
    '更改 {id} 保存了一个附件，更改 {earlier} 中的会话也要用到它。',
    '未删除任何内容。如果那个会话也可以删除，请先运行：{command}',
  ],
  'changes.no-such-change': [
    '{root} 的历史记录中没有编号为 {id} 的更改。',
    '运行 `dsh-pack undo --list` 可查看历史记录。',
  ],
  'changes.kept': '更改 {id} 中可能有别处没有的对话，因此仍然保留。要删除它，请运行 `{command}`。',
  'changes.move-back': '请改用 `dsh-pack move`，并对调两个文件夹。',
  'changes.replaced-files': '被它替换的文件在 {folder} 中。',
  'changes.work-since': '撤销上次{kind}会丢失此后在这些会话中的工作：{sessions}。',
  'changes.side-file-stays': '{path} 之后被修改过，所以保留。',
  'changes.title-taken-back': '{name} 后来被改名为“{title}”，这个标题也会一并撤销。',
  'changes.bad-journal': [
    '无法读取 {path}：{reason}。',
    '如果它是较新版本的 dsh-pack 写的，请使用那个版本。否则请把 {folder} 移到别处，再运行 `dsh-pack doctor`。',
  ],
})
