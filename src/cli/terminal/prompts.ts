// Questions for a person at a terminal. They are drawn on standard error, like every message.
import * as clack from '@clack/prompts'
import type { SessionInfo } from '../../sources/describe.js'
import { formatTime } from '../../system/dates.js'
import { interrupted } from '../../system/job.js'
import { t } from '../language.js'
import { pickFrom, rowsOf } from './picker.js'
import { harmless } from './text.js'

const output = process.stderr

async function answerTo<Answer>(question: Promise<Answer | symbol>): Promise<Answer> {
  const answer = await question
  if (clack.isCancel(answer)) throw interrupted()
  return answer as Answer
}

export function pickSessions(sessions: SessionInfo[]): Promise<string[]> {
  return answerTo<string[]>(pickFrom(rowsOf(sessions)))
}

export function askOutputFile(): Promise<string> {
  const name = `dsh-sessions-${formatTime(Date.now()).slice(0, 10)}.dshpack`
  return answerTo<string>(clack.text({ message: t('cli.ask-output'), placeholder: name, defaultValue: name, output }))
}

/** No folder has this name. */
const LEAVE = '\0'

export async function askFolder(from: string, likely: string[], isGone = false): Promise<string | undefined> {
  const message = t(isGone ? 'cli.ask-gone-folder' : 'cli.ask-folder', { folder: harmless(from) })
  const options = [
    ...likely.map((value) => ({ value, label: harmless(value) })),
    ...(isGone ? [{ value: LEAVE, label: t('cli.leave-folder') }] : []),
    { value: '', label: t('cli.another-folder') },
  ]
  const picked =
    options.length > 1 && (await answerTo<string>(clack.select({ message, options, output, showInstructions: false })))
  if (picked === LEAVE) return undefined
  const validate = (typed: string | undefined): string | undefined => (typed?.trim() ? undefined : t('cli.type-folder'))
  // Explorer's "Copy as path" and dragging a folder into a terminal both add quotes.
  return (
    picked ||
    (await answerTo<string>(clack.text({ message: t('cli.ask-new-folder', { message }), validate, output })))
      .trim()
      .replace(/^(["'])(.*)\1$/, '$2')
  )
}

export function askPassphrase(): Promise<string> {
  return answerTo<string>(
    clack.password({
      message: t('cli.ask-passphrase'),
      validate: (typed) => (typed ? undefined : t('cli.empty-passphrase')),
      output,
    }),
  )
}

export async function askNewPassphrase(): Promise<string> {
  const first = await askPassphrase()
  return answerTo<string>(
    clack.password({
      message: t('cli.ask-passphrase-again'),
      validate: (typed) => (typed === first ? undefined : t('cli.passphrases-differ')),
      clearOnError: true,
      output,
    }),
  )
}
