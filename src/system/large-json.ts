import { escapeUnit } from './words.js'

const FLUSH_LENGTH = 64 * 1024

/**
 * JSON with thousands of records `depth` levels down. As one string it would take five times its size in memory, so it
 * is made a record at a time. It is ASCII, which halves the cost of parsing it.
 */
export function largeJson(value: object, depth: number): Buffer[] {
  const parts: Buffer[] = []
  let text = ''
  const flush = (): void => {
    parts.push(Buffer.from(text.replace(/[\x7f-\uffff]/g, escapeUnit), 'latin1'))
    text = ''
  }
  const write = (node: unknown, level: number): void => {
    if (level === depth || typeof node !== 'object' || node === null) {
      text += JSON.stringify(node)
      return text.length > FLUSH_LENGTH ? flush() : undefined
    }
    const isArray = Array.isArray(node)
    let comma = ''
    text += isArray ? '[' : '{'
    for (const [key, child] of isArray ? node.entries() : Object.entries(node)) {
      if (child === undefined) continue
      text += isArray ? comma : `${comma}${JSON.stringify(key)}:`
      comma = ','
      write(child, level + 1)
    }
    text += isArray ? ']' : '}'
  }
  write(value, 0)
  text += '\n'
  flush()
  return parts
}
