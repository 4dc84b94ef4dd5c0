// The list from which a person picks sessions. Clack's own has English built in, so it is drawn here.
import { AutocompletePrompt } from '@clack/core'
import { limitOptions, S_BAR, S_BAR_END, S_CHECKBOX_INACTIVE, S_CHECKBOX_SELECTED, symbol } from '@clack/prompts'
import type { SessionInfo } from '../../sources/describe.js'
import { unique } from '../../system/collections.js'
import { formatTime } from '../../system/dates.js'
import { harmless } from '../../system/harmless.js'
import { formatBytes } from '../../system/words.js'
import { t } from '../language.js'
import { markedTitle } from '../views.js'
import { fit } from './table.js'

const output = process.stderr
/** Of the bar, the pointer and the box before a label. */
const MARGIN_COLUMNS = 8

export interface Row {
  /** The ids of the sessions that it stands for. */
  value: string[]
  label: string
  /** What a search looks in. */
  words: string
}

/** A row for each project folder, then its sessions. Subagents come with their parents and are not offered. */
export function rowsOf(sessions: SessionInfo[]): Row[] {
  const ids = new Set(sessions.map(({ id }) => id))
  const offered = sessions.filter(({ parent }) => !ids.has(parent ?? ''))
  const room = Math.max(20, (output.columns || 80) - MARGIN_COLUMNS)
  return [...Map.groupBy(offered, ({ cwd }) => cwd ?? t('cli.no-folder'))].flatMap(([folder, members]) => {
    const place = `${members[0]?.workspace ?? ''} ${folder}`
    const heading = t('cli.whole-folder', { folder: harmless(folder), count: members.length })
    const rows = members.map((session): Row => {
      const { id, title, lastUsed, size } = session
      const label = `  ${formatTime(lastUsed)} ${formatBytes(size).padStart(8)}  ${harmless(markedTitle(session))}`
      return { value: [id], label: fit(label, room), words: `${place} ${id} ${title ?? ''}` }
    })
    return [{ value: members.map(({ id }) => id), label: fit(heading, room, 'start'), words: place }, ...rows]
  })
}

function matches(search: string, { words }: Row): boolean {
  const wanted = search.toLowerCase().split(' ')
  return wanted.every((word) => words.toLowerCase().includes(word))
}

/** The ticked rows or, if none is, the highlighted one. */
function chosenIds({ selectedValues, focusedValue }: AutocompletePrompt<Row>): string[] {
  return selectedValues.length > 0 ? unique(selectedValues.flat()) : (focusedValue ?? [])
}

function draw(prompt: AutocompletePrompt<Row>): string {
  const { state, cursor, filteredOptions: options, selectedValues } = prompt
  const title = `${symbol(state)}  ${t('cli.pick-question')}`
  if (state === 'cancel') return title
  if (state === 'submit') return `${title}\n${S_BAR}  ${t('cli.picked', { count: chosenIds(prompt).length })}`
  const style = ({ value, label }: Row, isHighlighted: boolean): string => {
    const box = selectedValues.includes(value) ? S_CHECKBOX_SELECTED : S_CHECKBOX_INACTIVE
    return `${isHighlighted ? '>' : ' '} ${box} ${label}`
  }
  const rows = options.length > 0 ? limitOptions({ cursor, options, style, output, rowPadding: 6 }) : [t('cli.no-rows')]
  const lines = [t('cli.search', { typed: prompt.userInputWithCursor }), ...rows, t('cli.pick-keys')]
  return [title, ...lines.map((line) => `${S_BAR}  ${line}`), S_BAR_END].join('\n')
}

/** The ids of the chosen sessions, or Clack's symbol for Ctrl-C. */
export async function pickFrom(options: Row[]): Promise<string[] | symbol> {
  const prompt: AutocompletePrompt<Row> = new AutocompletePrompt({
    options,
    multiple: true,
    filter: matches,
    validate: () => (chosenIds(prompt).length > 0 ? undefined : t('cli.no-rows')),
    render: () => draw(prompt),
    output,
  })
  const answer = await prompt.prompt()
  return typeof answer === 'symbol' ? answer : chosenIds(prompt)
}
