import type { Command } from 'commander'
import { shortId } from '../../dsh/layout.js'
import { type Hit, search, type SearchResult, type SessionMatch } from '../../jobs/search/search.js'
import { formatTime } from '../../system/dates.js'
import { shellWord } from '../../system/words.js'
import { t } from '../language.js'
import { addSelection, type SelectionFlags, selectionOf, withExamples } from '../options.js'
import { addReadOptions, type ReadFlags, readOptionsOf } from '../read-options.js'
import { run } from '../run.js'
import { print } from '../terminal/print.js'
import { type Line, renderLines } from '../terminal/text.js'
import type { View } from '../view.js'
import { markedTitle, rootFlagOf } from '../views.js'

interface Flags extends SelectionFlags, ReadFlags {
  regex?: boolean
  tools?: boolean
  hits?: number
}

function placeLine({ place }: Hit): string | undefined {
  if (!place) return undefined
  const { origin, snapshot, isDeleted } = place
  return `  ${t(isDeleted ? 'search.place-deleted' : 'search.place', { origin, snapshot })}`
}

function linesOf({ session, hits, hasMore }: SessionMatch): Line[] {
  const heading = [shortId(session.id), markedTitle(session), session.workspace ?? session.cwd ?? '']
  const lines: Line[] = [{ text: heading.join('  ').trimEnd(), style: 'bold' }]
  let shownPlace: string | undefined
  for (const hit of hits) {
    const place = placeLine(hit)
    if (place && place !== shownPlace) lines.push({ text: place, style: 'dim' })
    shownPlace = place
    lines.push(`  ${formatTime(hit.time ?? session.lastUsed)}  ${t(`transcript.kind-${hit.kind}`)}: ${hit.line}`)
  }
  if (hasMore) lines.push({ text: `  ${t('search.more')}`, style: 'dim' })
  return lines
}

function viewOf({ matches, searched }: SearchResult, flags: Flags, command: Command): View {
  const [first] = matches
  if (!first) {
    const next = !flags.tools && t('search.try-tools')
    return { lines: [t('search.none', { count: searched })], next, toStandardError: true }
  }
  const given = (['from', 'snapshot', 'origin'] as const).map((name) => {
    const value = flags[name]
    return value === undefined ? '' : ` --${name} ${shellWord(value)}`
  })
  return {
    lines: [t('search.found', { count: matches.length, searched })],
    next: t('search.next', { id: shellWord(shortId(first.session.id)), flags: rootFlagOf(command) + given.join('') }),
    toStandardError: true,
  }
}

export function define(command: Command): void {
  addSelection(command.argument('<text>', t('help.search-text')))
    .option('--regex', t('help.regex'))
    .option('--tools', t('help.tools'))
    .option('--hits <n>', t('help.hits'), Number)
  withExamples(
    addReadOptions(command),
    'search "login timeout"',
    'search ECONNRESET --tools --since 2w',
    'search "fix.*regex" --regex --from ~/dsh-backup',
  )

  command.action(async (text: string, ids: string[], flags: Flags) => {
    let isEmpty = false
    await run(
      command,
      async (context) => {
        const { regex, tools, hits } = flags
        const result = await search({
          ...readOptionsOf(flags, context),
          // A progress bar would be drawn into the matches.
          onProgress: undefined,
          onMatch: context.json ? undefined : (match) => print(renderLines(process.stdout, linesOf(match))),
          selection: selectionOf(ids, flags),
          text,
          regex,
          tools,
          hits,
        })
        isEmpty = result.matches.length === 0
        return result
      },
      (result) => viewOf(result, flags, command),
    )
    if (isEmpty) process.exitCode = 1
  })
}
