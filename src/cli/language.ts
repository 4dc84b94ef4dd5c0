// The language of this run of the command line.
import { type Code, msg, type Value, type ValuesOf } from '../messages/message.js'
import { render } from '../messages/render.js'
import { chooseLanguage } from './choose-language.js'

export const language = chooseLanguage(process.argv.slice(2))

export function say(value: Value): string {
  return render(value, language)
}

export function t<Of extends Code>(code: Of, ...values: ValuesOf<Of>): string {
  return say(msg(code, ...values))
}
