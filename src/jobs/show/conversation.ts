// One session with its subagents, as `show` and `share` take it.
import type { Log } from '../../dsh/log/log.js'
import { msg } from '../../messages/message.js'
import { familiesOf } from '../../session/group.js'
import type { Entry } from '../../session/transcript/entry.js'
import { Transcript } from '../../session/transcript/transcript.js'
import type { Session } from '../../session/session.js'
import { describeSession, learnTitles, type SessionInfo } from '../../sources/describe.js'
import { type ReadOptions, withChosen, withHistory } from '../../sources/open-to-read.js'
import { strayProblem } from '../../sources/problems.js'
import { type Source, workspacesBySession } from '../../sources/source.js'
import { PackError } from '../../system/errors.js'
import { Job } from '../../system/job.js'

export interface ConversationOptions extends ReadOptions {
  /** A session's id, or a unique prefix of it. */
  id: string
  /** False leaves out tool calls, their results, the agent's reasoning and subagents. */
  tools?: boolean
}

export interface Member {
  session: Session
  info: SessionInfo
  log: Log
}

export interface Conversation {
  source: Source
  head: Member
  /** The head, then its subagents at any depth. */
  members: Member[]
}

/** An older DSH goes on writing to its own generation, so the highest may not have the latest turns. */
async function fullestLog({ logs, top }: Session, job: Job): Promise<Log> {
  let fullest = top
  for (const log of logs.slice(0, -1).reverse())
    if ((await log.facts(job)).turns > (await fullest.facts(job)).turns) fullest = log
  return fullest
}

async function conversationIn(source: Source, id: string, job: Job): Promise<Conversation> {
  const sessions = familiesOf(source.sessions)[0]?.members ?? []
  await learnTitles(sessions, job)
  const workspaces = workspacesBySession(source)
  const members: Member[] = []
  for (const session of sessions) {
    const log = await fullestLog(session, job)
    members.push({ session, log, info: describeSession(session, workspaces.get(session.id)) })
  }
  const [head] = members
  const strays = source.strays.map((stray) => strayProblem(stray, msg('sources.stray-left-out')))
  if (!head)
    throw new PackError(
      'no-match',
      msg('show.no-log', { id }),
      strays.map(({ message }) => message),
    )
  job.problems.push(...strays)
  return { source, head, members }
}

/** In a repository, it takes the last whole copy from the origin that used the session last. */
export async function withConversation<Result>(
  options: ConversationOptions,
  job: Job,
  use: (conversation: Conversation) => Promise<Result>,
): Promise<Result> {
  const selection = { ids: [options.id] }
  // What is wrong with the copy that is taken will be reported as it is opened.
  const place = await withHistory(options, selection, new Job({ signal: job.signal }), ({ sessions }, history) => {
    const [family] = familiesOf(sessions)
    return family && history.placeOf(family.head.id)
  })
  const origin = place?.origin ?? options.origin
  return withChosen({ ...options, origin }, selection, job, async (source) =>
    use(await conversationIn(source, options.id, job)),
  )
}

/** A heading for each session, with what was said in it. */
export interface Section {
  session: SessionInfo
  isHead: boolean
  entries: AsyncIterable<Entry[]>
}

async function* withoutTitles(transcript: Transcript): AsyncGenerator<Entry[]> {
  for await (const entries of transcript.read()) yield entries.filter(({ kind }) => kind !== 'title')
}

export function sectionsOf(
  { head, members }: Conversation,
  { tools = true }: ConversationOptions,
  job: Job,
): Section[] {
  return (tools ? members : [head]).map((member) => ({
    session: member.info,
    isHead: member === head,
    entries: withoutTitles(new Transcript(member.log, { workings: tools }, job)),
  }))
}
