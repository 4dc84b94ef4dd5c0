import { translationOf } from '../catalogue.js'
import type { events as english } from '../en/events.js'

export const events = translationOf<typeof english>()({
  'events.unknown-event': '事件 {seq} 的类型 {type} 无法识别',
  'events.old-descriptor': '事件 {seq} 用 DSH 0.1 的格式描述子代理',
  'events.unknown-source': '事件 {seq} 中的消息来源类型无法识别',
  'events.extra-member': '事件 {seq}（{type}）含有未知字段 {member}',
  'events.bad-member': '事件 {seq}（{type}）的 {member} 缺失或无效',
  'events.message-before-step': '事件 {seq} 中的消息出现在第一个步骤之前',
  'events.no-system-message': '它的第一条消息（事件 {seq}）不是系统消息，再对话一轮后这样的日志就无法读取',
  'events.out-of-order': '事件 {seq}（{type}）与所在的对话轮次或步骤不符',
  'events.unpaired-tool-call': '在事件 {seq}（{type}）处，有一次工具调用缺少请求、开始记录或结果',
  'events.uncited-chunks': '事件 {seq} 中的回复与流式输出的片段不一致',
  'events.bad-citation': '事件 {seq}（{type}）引用了错误的事件或会话',
  'events.bad-queue': '事件 {seq} 与待处理的提问队列不符',
  'events.bad-fork-mark': '文件头与事件对它是否为分支、从哪里分出的记录不一致',
  'events.media-type': '事件 {seq} 记录的图片类型或尺寸与图片本身不符',

  'events.refused': 'DSH {dsh} 拒绝读取 {path}：{cause}。',
  'events.fix-beside': '--fix 会在旁边写入一份修复后的副本，保留全部消息。原文件不变。',
  'events.fix-in-place': '--fix 会修复它并保留全部消息，原文件移入隔离区。',
  'events.fix-by-ignoring':
    '其中有未知类型的事件：{types}。安装写入它们的插件或更新 DSH 后，DSH 也许就能识别。也可以让 DSH 跳过这些事件：',
  'events.fix-with-01': 'DSH 0.1 也许仍能打开它。',
  'events.overlap': '{path}：第二个 DSH 结束了第一个 DSH 仍在进行的对话轮次，导致事件编号重复。',
  'events.fix-overlap': '--fix 会去掉第二个 DSH 补写的事件，原文件移入隔离区。所有对话轮次都会保留。',
  'events.hidden-subagents': 'DSH 0.2 升级 {path} 时无法读取它的 {count} 个子代理，它们因此一直不显示：{ids}。',
  'events.before-upgrade':
    'DSH 0.2 将无法打开此 DSH 文件夹中的 {count} 个会话，例如 {example}。请在即将升级时退出 DSH 并运行：{command}',
  'events.mended-ahead': 'DSH 0.1 仍会使用原来的日志。如果升级前又继续了其中某个会话，请再运行一次：{command}',
  'events.unless-known': '{cause}（除非本机的某个插件或更新版本的 DSH 能识别该类型）',
  'events.bad-header': '它的文件头{reason}',
  'events.restored-mended':
    '已修复 {count} 个会话，使 DSH 0.2 能够打开，例如 {example}。没有改动或遗漏任何消息，原始日志均已保留。',
  'events.restored-refused': '会话 {session} 已恢复，但 DSH {dsh} 无法打开它：{cause}。查看解决办法请运行：{command}',
  'events.ignore-needs-fix': ['--ignore-event 须与 --fix 一起使用。', '请加上 --fix；只想查看效果可再加 --dry-run。'],
  'events.ignore-unused': '--ignore-event {type} 没有产生任何改动：可修复的日志中没有这类事件。',
})
