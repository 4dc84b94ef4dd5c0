// Standard output, for a result that is printed while its job runs.
import { msg } from '../../messages/message.js'
import { inBatches } from '../../system/collections.js'
import { hasCode, PackError, reasonOf } from '../../system/errors.js'
import { harmlessJson } from '../../system/harmless.js'

const ITEMS_PER_WRITE = 100

let isReaderGone = false
let isListOpen = false

/** Whether `print` ended the job because the reader, such as `head`, had seen enough. That is no failure. */
export function hasReaderLeft(): boolean {
  return isReaderGone
}

/** Waits for the reader. The text must be harmless. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) =>
    process.stdout.write(text, (error) => {
      isReaderGone = hasCode(error, 'EPIPE', 'EOF')
      if (error) reject(new PackError('file-system', msg('cli.result-lost', { reason: reasonOf(error) })))
      else resolve()
    }),
  )
}

function jsonOfItems(items: unknown[]): string {
  // In a list within a list, they have the indent that they need.
  return harmlessJson([items]).slice('[\n  [\n'.length, -'\n  ]\n]'.length)
}

/** Begins the JSON document with a list that is too long to be held. `printJson` ends it. */
export function printJsonItem(list: string, item: unknown): Promise<void> {
  const start = isListOpen ? ',' : `{\n  "${list}": [`
  isListOpen = true
  return print(`${start}\n${jsonOfItems([item])}`)
}

/** A long list goes out in parts. As one text, it would take more memory than its sessions do. */
export function printJson(document: object): void {
  let text = isListOpen ? '\n  ],' : '{'
  const members = Object.entries(document).filter(([, value]) => value !== undefined)
  for (const [index, [key, value]] of members.entries()) {
    text += index > 0 ? ',\n' : '\n'
    if (!Array.isArray(value) || value.length <= ITEMS_PER_WRITE) {
      text += harmlessJson({ [key]: value as unknown }).slice('{\n'.length, -'\n}'.length)
      continue
    }
    for (const [part, items] of inBatches(value, ITEMS_PER_WRITE).entries()) {
      process.stdout.write(`${part > 0 ? ',' : `${text}  "${key}": [`}\n${jsonOfItems(items)}`)
    }
    text = '\n  ]'
  }
  process.stdout.write(`${text}\n}\n`)
  isListOpen = false
}
