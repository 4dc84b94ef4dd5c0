import { escapeUnit } from './words.js'

/**
 * JSON with thousands of records `depth` levels down. As one string it would take five times its size in memory, so it
 * is made a record at a time. Unindented output, which is ours alone, is ASCII: that halves the cost of parsing it.
 */
export function largeJson(value: object, depth: number, indent = 0): Buffer[] {
  const FLUSH_LENGTH = 64 * 1024
  const parts: Buffer[] = []
  let text = ''
  const flush = (): void => {
    parts.push(Buffer.from(indent ? text : text.replace(/[^ -~\n]/g, escapeUnit)))
    text = ''
  }
  const write = (node: unknown, level: number): void => {
    const margin = (at: number): string => (indent ? `\n${' '.repeat(indent * at)}` : '')
    const isOpened = level < depth && typeof node === 'object' && node !== null
    const defined = isOpened ? Object.entries(node).filter(([, child]) => child !== undefined) : []
    if (defined.length === 0) {
      const json = JSON.stringify(node, null, indent)
      text += indent ? json.replaceAll('\n', margin(level)) : json
      return text.length > FLUSH_LENGTH ? flush() : undefined
    }
    const isArray = Array.isArray(node)
    for (const [index, [key, child]] of defined.entries()) {
      text += `${index > 0 ? ',' : isArray ? '[' : '{'}${margin(level + 1)}`
      if (!isArray) text += `${JSON.stringify(key)}${indent ? ': ' : ':'}`
      write(child, level + 1)
    }
    text += margin(level) + (isArray ? ']' : '}')
  }
  write(value, 0)
  text += '\n'
  flush()
  return parts
}
