import { translationOf } from '../catalogue.js'
import type { exporting as english } from '../en/export.js'

export const exporting = translationOf<typeof english>()({
  'export.exists': ['{path} 已经存在。', '请换一个名称，或者加上 --overwrite。'],
  'export.is-folder': ['{path} 是文件夹。', '请指定一个文件，例如 {example}。'],
  'export.among-sessions': ['{path} 位于 DSH 自己的会话文件之中。', '请把存档保存到别处。'],
  'export.bad-name': ['Windows 不允许使用文件名 {name}。', '请去掉 : 等特殊字符。'],
  'export.no-selection': [
    '请指定要导出的会话。',
    '可以给出 ID，或使用 --workspace、--title、--since、--all。运行 `dsh-pack list` 可查看会话。',
  ],
  'export.needs-repository': ['--snapshot 和 --origin 需要配合备份仓库使用。', '请加上 --from REPO。'],
  'export.identity-needs-from': [
    '--identity 用于打开加密的存档，不会加密任何内容。',
    '请用 --from 指定该存档，或者去掉 --identity。',
  ],
  'export.holds-secrets':
    '存档不会隐去任何内容：其中有你的提示词、代码，以及智能体见过的所有机密；分叉出的会话还包含原会话的对话。要交给他人，请使用会遮盖机密的 `dsh-pack share`。本提示只显示一次。',
})
