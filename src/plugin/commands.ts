// `/pack` and its words.
import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { isAbsolute, join, resolve } from 'node:path'
import { shortId } from '../dsh/layout.js'
import { msg, type Text } from '../messages/message.js'
import { resolveLocation } from '../sources/repository/stores/open-store.js'
import { formatTime } from '../system/dates.js'
import { expandHome } from '../system/paths.js'
import { formatBytes } from '../system/words.js'
import type { HostSession } from './host.js'
import type { Keeper } from './keeper.js'
import type { Failure } from './protocol.js'
import type { Threads } from './threads.js'
import { problemLines, stateLines } from './views.js'

export const COMMAND_HINT = '[sync [REPO]|export [FILE]|restore SOURCE|doctor|off|on]'

export interface Answer {
  lines: Text[]
  isError?: boolean
}

export interface Parts {
  keeper: Keeper
  threads: Threads
}

const WRONG_USAGE: Answer = { lines: [msg('plugin.usage')], isError: true }
const HERE = /(?:^|\s)--here(?=\s|$)/
const QUOTED = /^["'“‘](.*)["'”’]$/

function failed({ message }: Failure): Answer {
  return { lines: [message], isError: true }
}

/** All the rest of the line is one path, in quotes or not. A relative one starts at `folder`, never at DSH's own. */
export function placeIn(typed: string, folder = homedir()): string | undefined {
  const text = expandHome(typed.trim().replace(QUOTED, '$1'))
  if (text === '') return undefined
  // The library tells a remote, or a path of another system, from a folder.
  return isAbsolute(text) || /^(?:[^/\\]+:|\\\\)/.test(text) ? text : resolve(folder, text)
}

/** A second line, or an option of the command line, would otherwise become part of a folder's name. */
function isMoreThanPath(typed: string): boolean {
  return /\n|(?:^|\s)--?[a-z]/i.test(typed.trim().replace(QUOTED, ''))
}

export function state({ keeper }: Parts): Answer {
  return { lines: stateLines(keeper), isError: keeper.state.failure !== undefined }
}

export async function sync({ keeper }: Parts, repository: string | undefined): Promise<Answer> {
  if ((repository ?? keeper.repository) === undefined) return { lines: [msg('plugin.not-set')], isError: true }
  const outcome = await keeper.sync(repository)
  if (outcome.failure) return failed(outcome.failure)
  const { arrived } = outcome.value
  const news = Object.values(arrived).some(Boolean) ? [msg('plugin.arrived', arrived)] : []
  return { lines: [...news, ...stateLines(keeper)] }
}

/** Not in the project, where it could be committed with the code. */
function defaultExport({ id }: HostSession): string {
  const downloads = join(homedir(), 'Downloads')
  const time = formatTime(Date.now()).replace(' ', '-').replace(':', '')
  return join(existsSync(downloads) ? downloads : homedir(), `dsh-${shortId(id)}-${time}.dshpack`)
}

async function exportSession({ keeper, threads }: Parts, typed: string, session: HostSession): Promise<Answer> {
  const output = placeIn(typed, session.header.cwd) ?? defaultExport(session)
  if (!isAbsolute(output)) return { lines: [msg('plugin.export-needs-file')], isError: true }
  const outcome = await threads.run('exportSession', { root: keeper.state.root, session: session.id, output })
  if (outcome.failure) return failed(outcome.failure)
  const { path, size } = outcome.value
  return { lines: [msg('plugin.exported', { path, size: formatBytes(size) }), ...problemLines(outcome.problems)] }
}

async function restore({ keeper, threads }: Parts, typed: string, { header: { cwd } }: HostSession): Promise<Answer> {
  const path = typed.replace(HERE, '')
  const place = placeIn(path, cwd)
  if (place === undefined) return WRONG_USAGE
  // This refuses the address of a server without repeating it.
  const source = resolveLocation(place)
  const to = path === typed ? undefined : cwd
  const outcome = await threads.runInTurn('restore', { root: keeper.state.root, source, to })
  keeper.syncSoon()
  if (outcome.failure?.code === 'unmapped') return { lines: [msg('plugin.restore-unmapped')], isError: true }
  if (outcome.failure) return failed(outcome.failure)
  const { changed, kept, open } = outcome.value
  const waiting = open > 0 ? [msg('plugin.restore-open', { count: open })] : []
  const problems = problemLines(outcome.problems.filter(({ code }) => code !== 'session-open'))
  return { lines: [msg('plugin.restored', { count: changed, kept }), ...waiting, ...problems] }
}

async function doctor({ keeper, threads }: Parts): Promise<Answer> {
  const outcome = await threads.run('doctor', { root: keeper.state.root })
  if (outcome.failure) return failed(outcome.failure)
  const { sessions: count, findings } = outcome.value
  const codes = findings.map(([code, times]) => `${code} ×${times}`)
  return { lines: [codes.length > 0 ? msg('plugin.findings', { count, codes }) : msg('plugin.healthy', { count })] }
}

export async function runCommand(parts: Parts, line: string, session: HostSession): Promise<Answer> {
  const [, first = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(line.trim()) ?? []
  const word = first.toLowerCase()
  if (isMoreThanPath(word === 'restore' ? rest.replace(HERE, '') : rest)) return WRONG_USAGE
  // `/pack sync now` would move the backup of every session into this one's project.
  if (word === 'sync' && /^[^/\\:]+$/.test(rest)) return { lines: [msg('plugin.sync-needs-path')], isError: true }
  if (word === 'sync') return sync(parts, placeIn(rest, session.header.cwd))
  if (word === 'export') return exportSession(parts, rest, session)
  if (word === 'restore') return restore(parts, rest, session)
  if (rest !== '') return WRONG_USAGE
  if (word === 'doctor') return doctor(parts)
  if (word === 'on' || word === 'off') await parts.keeper.setOff(word === 'off')
  else if (word !== '') return WRONG_USAGE
  return state(parts)
}
