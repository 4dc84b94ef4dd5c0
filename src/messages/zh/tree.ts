import { translationOf } from '../catalogue.js'
import type { tree as english } from '../en/tree.js'

export const tree = translationOf<typeof english>()({
  'tree.too-large': ['{location} 解压后超过 64 GiB 的上限。', '请自行解压，再指定解压出的文件夹。'],
  'tree.ratio': [
    '{location} 解压后超过自身大小的 {ratio} 倍，正常的 DSH 文件夹不会这样。',
    '如果确认它可信，请自行解压，再指定解压出的文件夹。',
  ],
  'tree.too-many': ['{location} 中的文件超过 {count} 个的上限。', '请直接指定 DSH 文件夹。'],
  'tree.entry-outside': '其中的条目 {name} 指向了它之外的位置',
  'tree.bad-checksum': '其中的条目 {path} 与校验和不符',
  'tree.zip-encrypted': ['{location} 是带密码的 ZIP 文件。', '请自行解压，再指定解压出的文件夹。'],
  'tree.zip-method': ['{location} 中的 {path} 使用了 Deflate 以外的压缩方式。', '请自行解压，再指定解压出的文件夹。'],
  'tree.other-packer': [
    'dsh-pack 无法读取 {location} 的压缩格式，只支持 ZIP、tar 和 tar.gz。',
    '请自行解压，再指定解压出的文件夹。',
  ],
  'tree.several-homes': ['{location} 中有多个 DSH 文件夹。', '请指定其中一个；如果是压缩包，请先解压：'],
  'tree.no-sessions': [
    '{location} 不是备份仓库，其中也没有 DSH 会话。',
    '请指定存档、备份仓库、DSH 文件夹（或它的 ZIP、tar 包）、DSH 的 /export 导出的 ZIP，或一个日志文件。',
  ],
  'tree.not-a-log': [
    '{location} 不是可用的 DSH 日志：{reason}。',
    '如果它是 tar.zst 文件，请解压后指定文件夹；如果是损坏的日志，请对它所在的 DSH 文件夹运行 `dsh-pack doctor`。',
  ],
  'tree.unreadable': '无法读取 {path}，已跳过：{reason}',
  'tree.gzipped-log': '{path} 是用 gzip 压缩的 DSH 日志，已跳过。如需恢复，请直接把它指定为来源。',
  'tree.utf-16-log': '{path} 是以 UTF-16 保存的 DSH 日志，已跳过。如需恢复，请把它另存为 UTF-8。',
  'tree.odd-log':
    '{path} 是 DSH 日志，但文件名或格式不是 DSH 写出的那种，已跳过。如需恢复，请直接把它指定为来源；如果失败且它是压缩文件，请先解压。',
  'tree.packed-source': '{path} 是一个独立的存档或导出文件，已跳过。如需恢复，请直接把它指定为来源。',
  'tree.link-not-followed': '{path} 是指向 {link} 的链接，不会跟随。如需其中的内容，请直接把它指定为来源。',
  'tree.is-link': '它是一个链接，不会跟随',
  'tree.storage-too-large': '它超过了 256 MiB 的上限',
  'tree.torn-end': '会话 {session}：日志末尾有一次未完成的写入。已像 DSH 那样保留其中完整的行。',
  'tree.long-line': ['{path} 中有一行超过 256 MiB，DSH 不会写出这样的日志。', '请用 id 选择其他会话。'],
  'tree.compressed': '来源中的日志未压缩。这个 DSH 文件夹使用压缩日志，因此已将它们压缩。',
  'tree.made-plain': '来源中的日志是压缩的。这个 DSH 文件夹设置了 `compression: none`，因此已将它们解压。',
  'tree.not-an-archive-name': [
    '{name} 的实际内容会是 dsh-pack 存档，与文件名不符。',
    '请改名为 {example}。如需 Markdown 或 HTML，请使用 `dsh-pack share`。',
  ],
  'tree.last-written': '{location}，最后写入于 {time}',
})
