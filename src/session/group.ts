// Sorts the files of a root into sessions. Every command goes by this one order of preference among copies.
import { byVersion, logName } from '../dsh/layout.js'
import type { LogFile } from '../dsh/log-file.js'
import { type Header, parentOf } from '../dsh/log/header.js'
import { hasHeader, type Log } from '../dsh/log/log.js'
import type { Listing } from '../dsh/root.js'
import { faultOfFile, isInPlace, type LogFault } from '../dsh/rules.js'
import { listingsOf, workspacesOf } from '../dsh/storage/registry.js'
import { msg } from '../messages/message.js'
import { realFolder } from '../system/paths.js'

export interface GroupedFiles {
  /** Each session's generations, lowest first, all from one folder. */
  sessions: Map<string, (Log & LogFile)[]>
  /** Files that are no usable generation, and second copies of a session. */
  strays: LogFault<LogFile>[]
}

/** A file, and the generation that it holds: itself, or what could be salvaged of it. */
export interface Claim {
  file: LogFile
  log: Log
}

export function groupFiles(root: Listing): GroupedFiles {
  const strays: GroupedFiles['strays'] = []
  const usable: (Log & LogFile)[] = []
  for (const file of root.logs) {
    const fault = faultOfFile(file, root.compressed)
    if (fault) strays.push(fault)
    else if (hasHeader(file)) usable.push(file)
  }

  const sessions = Map.groupBy(usable, ({ header }) => header.id)
  for (const [id, files] of sessions) {
    if (files.length === 1) continue
    const claims = files.map((file) => ({ file, log: file }))
    const [preferred = [], ...others] = rankCopies(root, claims)
    const generations = preferred.map(({ file }) => file)
    sessions.set(id, generations)
    for (const { file } of others.flat())
      strays.push({
        code: 'duplicate-session',
        cause: msg('dsh.copy-of', { folder: generations[0]?.folder ?? '' }),
        log: file,
      })
  }
  return { sessions, strays }
}

/** The copies that the claims to one session make, each lowest generation first. The copy to prefer comes first. */
export function rankCopies<Each extends Claim>(
  root: Listing,
  claims: Each[],
  isChosen: (claim: Each) => boolean = () => false,
): Each[][] {
  if (claims.length === 1) return [claims]
  const copies = [...Map.groupBy(claims, ({ file }) => file.folder).values()].flatMap(copiesInFolder)
  if (copies.length === 1) return copies
  const ranked = copies.map((copy) => ({ copy, merits: [Number(copy.some(isChosen)), ...meritsOf(root, copy)] }))
  ranked.sort((a, b) => compareMerits(b.merits, a.merits))
  return ranked.map(({ copy }) => copy)
}

function isRightlyNamed({ file, log }: Claim): boolean {
  return file.path === `${file.folder}/${logName(log)}`
}

/** The files of one folder make one copy. A second file of the same generation is a copy of its own. */
function copiesInFolder<Each extends Claim>(claims: Each[]): Each[][] {
  const main = new Map<number, Each>()
  const extra: Each[][] = []
  for (const claim of claims.toSorted((a, b) => Number(isRightlyNamed(b)) - Number(isRightlyNamed(a)))) {
    if (main.has(claim.log.version)) extra.push([claim])
    else main.set(claim.log.version, claim)
  }
  return [[...main.values()].sort((a, b) => byVersion(a.log, b.log)), ...extra]
}

/** The weightiest first. */
function meritsOf(root: Listing, copy: Claim[]): number[] {
  const top = copy.at(-1)
  if (!top) return []
  const { id, cwd } = top.log.header
  const tests = [
    cwd !== undefined && realFolder(cwd) !== undefined,
    isInPlace(root.path, top.file),
    cwd === folderThatLists(root, id),
    copy.every(isRightlyNamed),
  ]
  return [...tests.map(Number), top.file.stats.mtimeMs]
}

function folderThatLists({ registry }: Listing, id: string): string | undefined {
  if (!registry.value) return undefined
  const workspace = listingsOf(registry.value).get(id)
  return workspace && workspacesOf(registry.value).get(workspace)?.path
}

function compareMerits(left: number[], right: number[]): number {
  const differences = left.map((merit, at) => merit - (right[at] ?? 0))
  return differences.find((difference) => difference !== 0) ?? 0
}

/** The id that a file belongs to: its header's or, failing that, its folder's name. */
export function idOfFile(log: LogFile): string {
  return log.header?.id ?? log.folder.slice(log.folder.lastIndexOf('/') + 1)
}

/** The chosen sessions and their subagents at any depth, in the order of `all`. */
export function withSubagents<Each extends { header: Header }>(chosen: Each[], all: readonly Each[]): Each[] {
  const children = Map.groupBy(all, ({ header }) => parentOf(header))
  const family = new Set(chosen)
  for (const member of family) for (const child of children.get(member.header.id) ?? []) family.add(child)
  return all.filter((session) => family.has(session))
}

export interface Family<Each> {
  head: Each
  /** The head and its subagents at any depth, each after its parent. */
  members: Each[]
}

/** Each session is in one family. A subagent whose parent is not among them heads its own. */
export function familiesOf<Each extends { header: Header }>(sessions: readonly Each[]): Family<Each>[] {
  const ids = new Set<string | undefined>(sessions.map(({ header }) => header.id))
  const children = Map.groupBy(sessions, ({ header }) => parentOf(header))
  const heads = sessions.filter(({ header }) => !ids.has(parentOf(header)))
  const left = new Set(sessions)
  const families: Family<Each>[] = []
  // Sessions that name each other as parents have no head, so the first of them stands in.
  for (const head of [...heads, ...sessions]) {
    if (!left.delete(head)) continue
    const members = [head]
    for (const { header } of members)
      for (const child of children.get(header.id) ?? []) if (left.delete(child)) members.push(child)
    families.push({ head, members })
  }
  return families
}
