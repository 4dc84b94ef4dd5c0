// Runs secretlint's recommended rules. Its own runner keeps a performance mark of every call for ever, and obeys
// comments in the text that switch rules off.
import type { Secret } from './secret.js'

interface Report {
  /** What the rule put into its message, which is where it names the secret. */
  message: Record<string, unknown> | undefined
  range: readonly [start: number, end: number]
}

interface Rule {
  meta: { id: string }
  create(
    context: { createTranslator(): (id: string, values?: object) => object | undefined; report(found: Report): void },
    options: object,
  ): { file?(source: { content: string; filePath: string; ext: string }): void | Promise<void> }
}

const MIN_SECRET_LENGTH = 8

let scanners: Rule[] | undefined

async function loadScanners(): Promise<Rule[]> {
  const { rules } = await import('@secretlint/secretlint-rule-preset-recommend')
  return (rules as unknown as Rule[]).filter(({ meta }) => !meta.id.endsWith('-filter-comments'))
}

/** Some rules give a range that starts at the secret's label and ends inside the secret, so their words count first. */
function valuesOf({ message, range }: Report, text: string): string[] {
  const named = Object.values(message ?? {}).filter(
    (value): value is string => typeof value === 'string' && value.length >= MIN_SECRET_LENGTH && text.includes(value),
  )
  return named.length > 0 ? named : [text.slice(...range)]
}

export async function findBySecretlint(text: string): Promise<Secret[]> {
  const found: Secret[] = []
  scanners ??= await loadScanners()
  for (const rule of scanners) {
    const kind = rule.meta.id.replace('@secretlint/secretlint-rule-', '')
    const report = (each: Report): void => {
      for (const value of valuesOf(each, text)) found.push({ kind, value })
    }
    const scanner = rule.create({ createTranslator: () => (_, values) => values, report }, {})
    // The rule for npm looks for registry tokens only in a file of this name, and we seldom know a text's file.
    await scanner.file?.({ content: text, filePath: '.npmrc', ext: '' })
  }
  return found
}
