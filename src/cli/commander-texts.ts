// Commander speaks only English. These stand in for what it would say by itself.
import type { CommanderError, HelpConfiguration } from 'commander'
import stringWidth from 'fast-string-width'
import { msg, sentences, type Text } from '../messages/message.js'
import { t } from './language.js'

const TITLES: Record<string, string> = {
  'Usage:': t('help.usage'),
  'Arguments:': t('help.arguments'),
  'Options:': t('help.options'),
  'Global Options:': t('help.global-options'),
  'Commands:': t('help.commands'),
}

export const HELP_STYLE: HelpConfiguration = {
  showGlobalOptions: true,
  styleTitle: (title) => TITLES[title] ?? title,
  displayWidth: stringWidth,
}

/** Commander's error has a code, and holds its values only in its message: in quotes, and a guess on a second line. */
export function wrongUsageOf({ code, message }: CommanderError): Text {
  const [line = '', guessLine = ''] = message.split('\n')
  const [name = '', other = ''] = Array.from(line.matchAll(/'(.*?)'(?= |$)/g), ([, quoted]) => quoted)
  const guess = /([\w-]+)\?\)$/.exec(guessLine)?.[1]
  const suggestion = guess && msg('cli.did-you-mean', { guess })
  switch (code) {
    case 'commander.help':
      return msg('cli.no-command')
    case 'commander.unknownCommand':
      return sentences(msg('cli.unknown-command', { name }), suggestion)
    case 'commander.unknownOption':
      return sentences(msg('cli.unknown-option', { name }), suggestion)
    case 'commander.missingArgument':
      return msg('cli.missing-argument', { name })
    case 'commander.optionMissingArgument':
      return msg('cli.missing-value', { name })
    case 'commander.missingMandatoryOptionValue':
      return msg('cli.missing-option', { name })
    case 'commander.conflictingOption':
      return msg('cli.conflicting-options', { name, other })
    case 'commander.excessArguments':
      return msg('cli.too-many-arguments')
    default:
      return message
  }
}
