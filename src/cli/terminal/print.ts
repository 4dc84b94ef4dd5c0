// Standard output, for a result that is printed while its job runs.
import { msg } from '../../messages/message.js'
import { hasCode, PackError, reasonOf } from '../../system/errors.js'
import { harmlessJson } from '../../system/harmless.js'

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

/** Begins the JSON document with a list that is too long to be held. `printJson` ends it. */
export function printJsonItem(list: string, item: unknown): Promise<void> {
  const start = isListOpen ? ',' : `{\n  "${list}": [`
  isListOpen = true
  return print(`${start}\n${harmlessJson(item).replace(/^/gm, '    ')}`)
}

export function printJson(document: object): void {
  const text = harmlessJson(document)
  process.stdout.write(isListOpen ? `\n  ],${text.slice(1)}\n` : `${text}\n`)
  isListOpen = false
}
