// Questions for a person at a terminal. They are drawn on standard error, like every message.
import * as clack from '@clack/prompts'
import type { Conflict, OnConflict, Prompt } from '../../jobs/restore/conflict.js'
import type { SessionInfo } from '../../sources/describe.js'
import { formatTime } from '../../system/dates.js'
import { harmless } from '../../system/harmless.js'
import { interrupted } from '../../system/job.js'
import { resolveTyped } from '../../system/paths.js'
import { statOf } from '../../system/read.js'
import { t } from '../language.js'
import { typeFolder } from './folder-input.js'
import { pickFrom, rowsOf } from './picker.js'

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

/** Undefined if the user gives none. */
export async function askFolder(from: string, likely: string[], isGone = false): Promise<string | undefined> {
  const message = t(isGone ? 'cli.ask-gone-folder' : 'cli.ask-folder', { folder: harmless(from) })
  if (likely.length > 0 || isGone) {
    const options = [
      ...likely.map((value) => ({ value, label: harmless(value) })),
      { value: '', label: t(isGone ? 'cli.leave-folder' : 'cli.nowhere') },
      { value: 'another', label: t('cli.another-folder') },
    ]
    const picked = await answerTo<string>(clack.select({ message, options, output, showInstructions: false }))
    if (picked !== 'another') return picked || undefined
  }
  for (;;) {
    const typed = await typeFolder(t('cli.type-folder', { message }))
    if (typed === '' || statOf(resolveTyped(typed))) return typed || undefined
    const question = t('cli.ask-make-folder', { folder: harmless(resolveTyped(typed)) })
    if (await answerTo<boolean>(clack.confirm({ message: question, output }))) return typed
  }
}

export function askConflict({ id, title, host, here, there }: Conflict): Promise<OnConflict> {
  const show = (heading: string, prompts: Prompt[]): void => {
    const lines = prompts.map(({ time, text }) => `${formatTime(time)}  ${harmless(text.replace(/\s+/g, ' '))}`)
    clack.log.message([heading, ...lines], { output })
  }
  show(t('cli.last-prompts-here'), here)
  show(t('cli.last-prompts-there', { host: harmless(host) }), there)
  const choices: OnConflict[] = ['both', 'keep', 'replace']
  return answerTo<OnConflict>(
    clack.select({
      message: t('cli.ask-conflict', { name: harmless(title === null ? id : `"${title}"`) }),
      options: choices.map((value) => ({ value, label: t(`cli.conflict-${value}`) })),
      output,
      showInstructions: false,
    }),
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
