import type { Language } from '../messages/render.js'
import { languageNamed, systemLanguage } from '../system/user-language.js'

/** Help and errors need it before the arguments are parsed. */
export function chooseLanguage(args: string[], env = process.env): Language {
  if (args.includes('--json')) return 'en'
  const words = args.flatMap((arg) => (arg.startsWith('--lang=') ? arg.split('=') : arg))
  const typed = words.findLast((_word, index) => words[index - 1] === '--lang')
  return languageNamed(typed ?? '') ?? systemLanguage(env)
}
