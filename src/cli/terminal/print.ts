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

/** A long list comes in parts. As one text, it would take more memory than its sessions do. */
function* jsonOfMember(key: string, value: unknown): Generator<string> {
  if (!Array.isArray(value) || value.length <= ITEMS_PER_WRITE) {
    yield harmlessJson({ [key]: value }).slice('{\n'.length, -'\n}'.length)
    return
  }
  let before = `  "${key}": [`
  for (const items of inBatches(value, ITEMS_PER_WRITE)) {
    yield `${before}\n${jsonOfItems(items)}`
    before = ','
  }
  yield '\n  ]'
}

export function printJson(document: object): void {
  process.stdout.write(isListOpen ? '\n  ],' : '{')
  let separator = '\n'
  for (const [key, value] of Object.entries(document)) {
    if (value === undefined) continue
    process.stdout.write(separator)
    for (const part of jsonOfMember(key, value)) process.stdout.write(part)
    separator = ',\n'
  }
  process.stdout.write('\n}\n')
  isListOpen = false
}
