import type { Area } from './catalogue.js'
import { english } from './en/index.js'
import type { Code, Message, Text, Value } from './message.js'
import { chinese } from './zh/index.js'

export const CATALOGUES = { en: english, zh: chinese }
export type Language = keyof typeof CATALOGUES

const SLOT = /\{(\w+)(?:\|([^|}]*)\|([^}]*))?\}/g

function templatesOf({ code, values = {} }: Message, language: Language): readonly [string, ...string[]] {
  const areas: readonly Area[] = CATALOGUES[language]
  const entry = areas.find((area) => Object.hasOwn(area, code))?.[code]
  // A later version may have stored a code that this one lacks.
  if (entry === undefined) return [[code, ...Object.keys(values).map((name) => `${name}={${name}}`)].join(' ')]
  return typeof entry === 'string' ? [entry] : entry
}

function fill(template: string, { values = {} }: Message, language: Language): string {
  return template.replace(SLOT, (_slot, name: string, one?: string, several?: string) => {
    const value = Object.hasOwn(values, name) ? values[name] : undefined
    const shown = render(value ?? '?', language, name === 'sentences' ? 'common.sentence-separator' : undefined)
    const form = value === 1 ? one : several
    return form === undefined ? shown : form.replace('#', () => shown)
  })
}

export function render(value: Value, language: Language = 'en', separator: Code = 'common.list-separator'): string {
  if (typeof value !== 'object') return String(value)
  if ('code' in value) return fill(templatesOf(value, language)[0], value, language)
  return value.map((item) => render(item, language)).join(render({ code: separator }, language))
}

/** The next steps that the catalogue gives with a text, one line each. */
export function renderHint(text: Text, language: Language = 'en'): string[] {
  if (typeof text === 'string') return []
  const [, ...hint] = templatesOf(text, language)
  return hint.map((template) => fill(template, text, language))
}
