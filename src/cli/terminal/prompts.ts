// Questions for a person at a terminal. They are drawn on standard error, like every message.
import * as clack from '@clack/prompts'
import type { SessionInfo } from '../../sources/describe.js'
import { groupBy } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import { interrupted } from '../../system/job.js'
import { styleOf } from '../../system/paths.js'
import { count } from '../../system/words.js'
import { fit } from './table.js'
import { harmless } from './text.js'

const output = process.stderr

async function answerTo<Answer>(question: Promise<Answer | symbol>): Promise<Answer> {
  const answer = await question
  if (clack.isCancel(answer)) throw interrupted()
  return answer as Answer
}

/** Returns the ids of the chosen sessions. Subagents come with their parents and are not offered. */
export async function pickSessions(sessions: SessionInfo[]): Promise<string[]> {
  const ids = new Set(sessions.map(({ id }) => id))
  const groups = groupBy(
    sessions.filter(({ parent }) => !ids.has(parent ?? '')),
    ({ cwd }) => cwd ?? '(no folder)',
  )
  const room = Math.max(20, (output.columns || 80) - 10)
  const rows = [...groups].flatMap(([folder, members]) => {
    const place = `${members[0]!.workspace ?? ''} ${folder}`
    const all = ` (all ${count(members.length, 'session')})`
    return [
      {
        label: fit(harmless(folder), room - all.length, 'start') + all,
        words: place,
        ids: members.map(({ id }) => id),
      },
      ...members.map(({ id, title, lastUsed }) => ({
        label: fit(
          `  ${formatTime(lastUsed).slice(0, 10)}  ${harmless(`${styleOf(folder).basename(folder)}: ${title ?? '(untitled)'}`)}`,
          room,
        ),
        words: `${place} ${id} ${title ?? ''}`,
        ids: [id],
      })),
    ]
  })
  const chosen = await answerTo<number[]>(
    clack.autocompleteMultiselect({
      message: 'Export which sessions? Type to search, Tab to choose, Enter to go on.',
      options: rows.map(({ label }, value) => ({ value, label })),
      filter: (search, { value }) =>
        search
          .toLowerCase()
          .split(' ')
          .every((word) => rows[value]!.words.toLowerCase().includes(word)),
      required: true,
      output,
    }),
  )
  return chosen.flatMap((row) => rows[row]!.ids)
}

export function askOutputFile(): Promise<string> {
  const name = `dsh-sessions-${formatTime(Date.now()).slice(0, 10)}.dshpack`
  return answerTo<string>(clack.text({ message: 'Save the archive as', placeholder: name, defaultValue: name, output }))
}

export async function askFolder(from: string, likely: string[]): Promise<string> {
  const message = `Where is ${harmless(from)} on this machine?`
  const options = [
    ...likely.map((value) => ({ value, label: harmless(value) })),
    { value: '', label: 'Another folder' },
  ]
  const picked = likely.length > 0 && (await answerTo<string>(clack.select({ message, options, output })))
  const validate = (typed: string | undefined): string | undefined =>
    typed?.trim() ? undefined : 'Type a folder, or press Ctrl-C to stop.'
  // Explorer's "Copy as path" and dragging a folder into a terminal both add quotes.
  return (
    picked ||
    (await answerTo<string>(clack.text({ message: `${message} It is made if need be.`, validate, output })))
      .trim()
      .replace(/^(["'])(.*)\1$/, '$2')
  )
}

export function askPassphrase(): Promise<string> {
  return answerTo<string>(
    clack.password({ message: 'Passphrase', validate: (typed) => (typed ? undefined : 'Type one.'), output }),
  )
}

export async function askNewPassphrase(): Promise<string> {
  const first = await askPassphrase()
  return answerTo<string>(
    clack.password({
      message: 'The same again',
      validate: (typed) => (typed === first ? undefined : 'They differ.'),
      clearOnError: true,
      output,
    }),
  )
}
