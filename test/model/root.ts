// What a DSH root holds, read with none of the product's code.
import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { isWithin } from './disk.js'
import { soundFrames, turnsIn, wholeFrames } from './frames.js'

export const LOG_NAME = 'session.v4.jsonl.zstd'

/** In a fixed order. */
export function filesIn(folder: string): string[] {
  if (!fs.existsSync(folder)) return []
  const entries = fs.readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))
  return entries.flatMap((entry) =>
    entry.isDirectory() ? filesIn(join(folder, entry.name)) : join(folder, entry.name),
  )
}

export function logsIn(root: string) {
  return filesIn(join(root, 'sessions')).filter((path) => basename(path) === LOG_NAME)
}

export function imagesIn(root: string) {
  return filesIn(join(root, 'attachments')).filter((path) => /^[0-9a-f]{64}$/.test(basename(path)))
}

export function imagePath(root: string, sha256: string) {
  return join(root, 'attachments', 'v1', 'objects', sha256.slice(0, 2), sha256)
}

/** An image holds nothing but its name, such as `image-a12`. */
function imageAt(path: string) {
  return fs.existsSync(path) ? (fs.readFileSync(path, 'utf8').match(/^image-\w+$/) ?? []) : []
}

/** The digests of the images that a log shows before its first damage. */
function imagesShownIn(bytes: Buffer) {
  return soundFrames(bytes).flatMap(({ text }) => text.match(/(?<="sha256:)\w+/g) ?? [])
}

export function sessionOf(log: string) {
  return basename(dirname(log))
}

export function headerOf(bytes: Buffer) {
  const [first] = wholeFrames(bytes)
  const isHeader = first?.start === 0 && first.text.startsWith('{"type":"session",')
  return isHeader ? JSON.parse(first.text) : undefined
}

export function registryPath(root: string) {
  return join(root, 'storages', 'workspace.json')
}

/** Undefined if it is missing or damaged. */
export function readRegistry(root: string) {
  try {
    return JSON.parse(fs.readFileSync(registryPath(root), 'utf8'))
  } catch {
    return undefined
  }
}

/**
 * A fact is the name of a prompt, a reply or an image, or a label such as `title of alpha: T12` or `mark of s3: pinned`.
 * `workspaceIds` tell a registry that was edited from one that DSH made anew.
 */
export interface Holdings {
  facts: Set<string>
  workspaceIds: string[]
}

export function isTurn(fact: string) {
  return /^(?:prompt|reply)-/.test(fact)
}

export function isLabel(fact: string) {
  return fact.includes(':')
}

/** A label counts only if it has a session to travel with. DSH's default title, the folder's name, is no label. */
function labelsIn(registry, sessions: Set<string>) {
  const labels: string[] = []
  for (const { path, title, sessionIds } of Object.values(registry.tables.workspaces)) {
    const hasSession = sessionIds.some((id) => sessions.has(id))
    if (hasSession && title !== basename(path)) labels.push(`title of ${basename(path)}: ${title}`)
  }
  for (const mark of ['pinned', 'archived']) {
    const marked = registry.global[`${mark}SessionIds`] ?? []
    for (const id of marked) if (sessions.has(id)) labels.push(`mark of ${id}: ${mark}`)
  }
  return labels
}

/** `skipped` are files and folders to leave out. */
export function holdingsOf(root: string, skipped: string[] = []): Holdings {
  const isSkipped = (path: string) => skipped.some((each) => isWithin(each, path))
  const facts = new Set<string>()
  const sessions = new Set<string>()
  for (const log of logsIn(root)) {
    if (isSkipped(log)) continue
    const bytes = fs.readFileSync(log)
    for (const turn of turnsIn(bytes)) facts.add(turn)
    if (!headerOf(bytes)) continue
    sessions.add(sessionOf(log))
    for (const sha256 of imagesShownIn(bytes)) {
      const path = imagePath(root, sha256)
      if (!isSkipped(path)) for (const image of imageAt(path)) facts.add(image)
    }
  }
  const registry = isSkipped(registryPath(root)) ? undefined : readRegistry(root)
  if (!registry) return { facts, workspaceIds: [] }
  for (const label of labelsIn(registry, sessions)) facts.add(label)
  return { facts, workspaceIds: Object.keys(registry.tables.workspaces) }
}

/** A restore sets aside a log whose header is damaged, and its turns count as restored. */
export function restoredFacts(root: string) {
  const { facts } = holdingsOf(root)
  for (const file of filesIn(join(root, '.dsh-pack', 'quarantine')))
    for (const turn of turnsIn(fs.readFileSync(file))) facts.add(turn)
  return facts
}
