import { translationOf } from '../catalogue.js'
import type { bench as english } from '../en/bench.js'

export const bench = translationOf<typeof english>()({
  'bench.size-with-files': ['--size 只用于自动生成的日志。', '文件和 --size 只能给出一个。'],
  'bench.bad-size': ['--size 最大为 4 GB。', '写法如 100MB。'],
  'bench.not-a-file': '它不是文件',
  'bench.not-a-log': ['{path} 不是压缩的 DSH 日志：{reason}。', '请指定一个 session.jsonl.zstd 文件，或者不指定文件。'],
  'bench.damaged': ['会话 {session} 的日志在第 {offset} 字节处损坏：{reason}。', '请换一个完好的日志。'],
  'bench.timing': '正在计时：{stage}',
})
