import { escapeUnit } from './words.js'

const FLUSH_LENGTH = 64 * 1024
const RECORDS_PER_CALL = 32

/**
 * JSON with thousands of records `depth` levels down. As one string it would take five times its size in memory, so it
 * is made a few records at a time. It is ASCII, which halves the cost of parsing it.
 */
export function largeJson(value: object, depth: number): Buffer[] {
  const parts: Buffer[] = []
  let text = ''
  const flush = (): void => {
    parts.push(Buffer.from(text.replace(/[\x7f-\uffff]/g, escapeUnit), 'latin1'))
    text = ''
  }
  const writeRecords = (records: unknown[]): void => {
    text += '['
    for (let at = 0; at < records.length; at += RECORDS_PER_CALL) {
      text += (at > 0 ? ',' : '') + JSON.stringify(records.slice(at, at + RECORDS_PER_CALL)).slice(1, -1)
      if (text.length > FLUSH_LENGTH) flush()
    }
    text += ']'
  }
  const write = (node: unknown, level: number): void => {
    if (level === depth || typeof node !== 'object' || node === null) {
      text += JSON.stringify(node)
      return text.length > FLUSH_LENGTH ? flush() : undefined
    }
    const isArray = Array.isArray(node)
    if (isArray && level === depth - 1) return writeRecords(node)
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
