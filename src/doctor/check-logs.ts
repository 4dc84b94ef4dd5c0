// The files under sessions/.
import { logSteps, type NewLog } from '../changes/log-steps.js'
import type { Step } from '../changes/plan.js'
import { copyOfFile, type LogFile } from '../dsh/inventory.js'
import { NEWEST_KNOWN_VERSION } from '../dsh/layout.js'
import { readBodyFacts } from '../dsh/log-copy.js'
import { trimPadding } from '../dsh/padding.js'
import { rewriteLog } from '../dsh/rewrite.js'
import { isCompressedRoot, type LogFault, logFaults, stopsDsh } from '../dsh/rules.js'
import { idOfFile } from '../dsh/sessions.js'
import { groupBy, sum } from '../system/collections.js'
import { mapConcurrently } from '../system/concurrency.js'
import { findBuriedLogs } from './buried-logs.js'
import type { Examination } from './examination.js'
import type { Finding } from './finding.js'
import { salvageLog } from './salvage-log.js'
import { factsOf, type Session } from './session.js'
import { type Choice, type Generation, settleCopies, settleGenerations } from './settle.js'

type Unfixed = Omit<Finding, 'fix' | 'repairable'>

const MOVED_HOME = '--fix moves it to where its header says, merging it with any copy there.'
const FIXES: Record<string, string> = {
  'header-not-alone': '--fix splits the header off into a frame of its own.',
  'version-mismatch': '--fix renames it.',
  'mixed-encoding': "--fix converts it to the root's encoding, merging it with any copy.",
  'bad-first-frame': '--fix gives it the encoding that its name says.',
  'duplicate-session': '--fix keeps the copy that has all the work, and quarantines the other.',
}

export interface CheckedLogs {
  sessions: Map<string, Session>
  /** Ids that have files which the repair leaves as they are, or sets aside. */
  unsettled: Set<string>
  setAside: Set<string>
}

export async function checkLogs(exam: Examination, listedAt: (id: string) => string | undefined): Promise<CheckedLogs> {
  const { root, logs } = exam.state
  const checked: CheckedLogs = { sessions: new Map(), unsettled: new Set(), setAside: new Set() }
  const symptoms = new Map<LogFile, Unfixed>(logFaults(root, logs).map((fault) => [fault.log, symptomOf(fault)]))
  const present = new Set(logs.map(idOfFile))
  const buried = (await findBuriedLogs(exam.state)).filter((log) => !present.has(idOfFile(log)))
  for (const log of buried)
    symptoms.set(log, {
      code: 'buried-log',
      severity: 'loses-session',
      session: idOfFile(log),
      path: log.path,
      message: `${log.path} lies too deep for DSH to see.`,
    })

  const compressed = isCompressedRoot(logs)
  const generations: Generation[] = []
  for (const file of [...logs, ...buried]) {
    const symptom = symptoms.get(file)
    const log = !symptom
      ? copyOfFile(root, file)
      : file.fault?.code === 'unreadable-log'
        ? undefined
        : await salvageLog(root, file, compressed)
    if (log) generations.push({ file, log })
    else await setAside(exam, file, symptom!, checked)
  }

  if (exam.options.deep)
    exam.job.begin(
      'Decoding',
      sum(generations, ({ log }) => log.size),
    )
  const check = async ([id, files]: [string, Generation[]]): Promise<void> => {
    const session = await checkSession(
      exam,
      files,
      files.flatMap(({ file }) => symptoms.get(file) ?? []),
      listedAt(id),
    )
    if (session) checked.sessions.set(id, session)
    else checked.unsettled.add(id)
  }
  await mapConcurrently([...groupBy(generations, ({ log }) => log.header!.id)], 4, check)
  return checked
}

function symptomOf(fault: LogFault<LogFile>): Unfixed {
  const { code, cause, log } = fault
  return {
    code,
    severity: stopsDsh(fault) ? 'stops-dsh' : 'loses-session',
    session: idOfFile(log),
    path: log.path,
    message: `${log.path}: ${cause}.`,
  }
}

async function setAside(exam: Examination, file: LogFile, symptom: Unfixed, checked: CheckedLogs): Promise<void> {
  const id = idOfFile(file)
  const isFromTheFuture = symptom.code === 'no-header' && file.version > NEWEST_KNOWN_VERSION
  if (isFromTheFuture || file.fault?.code === 'unreadable-log') {
    checked.unsettled.add(id)
    if (!isFromTheFuture)
      exam.unrepairable({ ...symptom, fix: 'Give your user the right to read it, or check the disk.' })
    return
  }
  checked.setAside.add(id)
  exam.repairable({ ...symptom, fix: `--fix moves it to the quarantine. ${exam.restoreAdvice(id)}` })
  exam.groups.push(
    { steps: await exam.quarantine(file.path) },
    { session: id, steps: logSteps(exam.state.root, [file], []) },
  )
}

/** Undefined if the user has to choose between copies. */
async function checkSession(
  exam: Examination,
  files: Generation[],
  symptoms: Unfixed[],
  listedAt: string | undefined,
): Promise<Session | undefined> {
  const { id } = files[0]!.log.header!
  const offer = (symptom: Unfixed, { reason, options }: Choice): void =>
    exam.unrepairable({
      ...symptom,
      fix: `Choose which to keep, since ${reason}. The other goes to the quarantine.`,
      choices: options.map((path) =>
        exam.command('doctor', '--fix', ...(exam.options.deep ? ['--deep'] : []), '--keep', path),
      ),
    })

  const settled = await settleCopies(exam, files, listedAt)
  if ('reason' in settled) {
    for (const symptom of symptoms) offer(symptom, settled)
    return undefined
  }
  for (const symptom of symptoms) exam.repairable({ ...symptom, fix: FIXES[symptom.code] ?? MOVED_HOME })

  let generations: Session['generations'] = settled.winners
  const visible = await settleGenerations(exam, generations)
  if (visible) {
    const { path } = generations.at(-1)!.file
    const symptom: Unfixed = {
      code: 'hidden-generation',
      severity: 'loses-session',
      session: id,
      path,
      message: `DSH reads ${path}, but an older format beside it has newer turns.`,
    }
    if ('reason' in visible) offer(symptom, visible)
    else {
      exam.repairable({
        ...symptom,
        fix: '--fix quarantines the generation that is behind; a newer DSH migrates the other again.',
      })
      generations = visible
    }
  }
  if (exam.options.deep)
    for (const generation of generations) await checkBody(exam, generation, generation === generations.at(-1))

  const isRepaired =
    symptoms.length > 0 ||
    generations.length < files.length ||
    generations.some(({ log }, at) => log.size !== generations[at]!.file.stats.size)
  if (isRepaired) await repair(exam, files, generations, settled.cwd, new Set(symptoms.map(({ path }) => path)))
  const top = generations.at(-1)!
  return {
    header: top.written?.header ?? top.log.header!,
    generations,
    outdatesCache: generations.length < files.length,
  }
}

async function checkBody(
  exam: Examination,
  generation: Session['generations'][number],
  isRead: boolean,
): Promise<void> {
  const { file, log } = generation
  const session = log.header!.id
  generation.facts = await readBodyFacts({ ...log, read: () => exam.job.track(log.read()) }, { thorough: true })
  const { fault } = generation.facts
  if (!fault) return
  const symptom = {
    severity: isRead ? 'loses-session' : 'cosmetic',
    session,
    path: file.path,
    message: `${file.path} is damaged at byte ${fault.offset}: ${fault.cause}.`,
  } as const
  const trimmed = await trimPadding(log, generation.facts)
  if (!trimmed)
    return exam.unrepairable({
      code: fault.cause.startsWith('seq ') ? 'seq-break' : 'damaged-log',
      ...symptom,
      fix: exam.restoreAdvice(session),
    })
  exam.repairable({ code: 'zero-padding', ...symptom, fix: `--fix trims the zeros after byte ${trimmed.size}.` })
  Object.assign(generation, { log: trimmed, facts: undefined })
}

/** Leaves sound files alone, writes the other winners where they belong, and quarantines the files that lost. */
async function repair(
  exam: Examination,
  files: Generation[],
  winners: Session['generations'],
  cwd: string | undefined,
  faulty: Set<string | undefined>,
): Promise<void> {
  const isUntouched = (winner: Generation): boolean =>
    !faulty.has(winner.file.path) &&
    winner.rename === undefined &&
    winner.log.header!.cwd === cwd &&
    files.some(({ log }) => log === winner.log) &&
    winner.log.size === winner.file.stats.size
  const staying = new Set(winners.filter(isUntouched).map(({ file }) => file))
  const written: NewLog[] = []
  for (const winner of winners.filter(({ file }) => !staying.has(file))) {
    const { log, rename } = winner
    const header = log.header!.cwd === cwd ? log.header! : { ...log.header!, cwd }
    const rewritten = rewriteLog(log, await factsOf(winner), { header, rename })
    winner.written = rewritten
    written.push({ ...rewritten, compressed: log.compressed, size: log.size })
  }
  const kept: Step[] = []
  for (const { file } of files)
    if (!winners.some((winner) => winner.file === file)) kept.push(...(await exam.quarantine(file.path)))
  const outgoing = files.map(({ file }) => file).filter((file) => !staying.has(file))
  exam.groups.push(
    { steps: kept },
    { session: files[0]!.log.header!.id, steps: logSteps(exam.state.root, outgoing, written) },
  )
}
