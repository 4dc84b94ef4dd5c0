import fs from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { expect } from 'vitest'
import { picture, put, RootBuilder, type RootSpec } from '../../fixtures/root-builder.js'
import { encodeFrames, Transcript } from '../../src/jobs/bench/transcript.js'
import { logName, parseLogName, sessionFolder } from '../../src/dsh/layout.js'
import { readFacts } from '../../src/dsh/log/read-facts.js'
import { decodeText } from '../../src/frames/decode.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { doctor, exportSessions, restore, type RestoreOptions } from '../../src/index.js'
import { collect } from '../../src/system/chunks.js'
import { filesIn, folder, readJson, scratch } from './files.js'

export const IMAGE = picture()

/** Root A with two workspaces, and the path of a root B that does not exist yet. */
export async function twoMachines(spec: RootSpec = {}) {
  const at = scratch()
  const [project, chinese] = [folder(at('a', 'my project')), folder(at('a', '项目'))]
  const builder = new RootBuilder(at('root-a'), spec)
  const plain = await builder.session({ cwd: project, title: 'Fix the login', mark: 'pinned' })
  const child = await builder.session({ cwd: project, parent: plain.id })
  const pictured = await builder.session({ cwd: chinese, title: '看图', image: IMAGE })
  const archived = await builder.session({ cwd: chinese, title: 'Old idea', mark: 'archived' })
  const [A, B] = [builder.save(), at('root-b')]
  const [toB, toA] = [{ map: [{ from: at('a'), to: at('b') }], mkdir: true }, { map: [{ from: at('b'), to: at('a') }] }]
  return { at, builder, A, B, toA, toB, project, chinese, plain, child, pictured, archived }
}

export async function exportAll(root: string, output = `${root}.dshpack`) {
  await exportSessions({ root, selection: { all: true }, output, overwrite: true })
  return output
}

export async function carry(from: string, root: string, options: Partial<RestoreOptions> = {}) {
  return restore({ source: await exportAll(from), root, ...options })
}

/** A restore compresses the logs for a new root, unless that is set otherwise. */
export async function carryPlain(from: string, root: string, options: Partial<RestoreOptions> = {}) {
  const patch = join(root, 'cordis.patch.yml')
  put(patch, '- id: session-persistence-jsonl\n  config: { compression: none }\n')
  return carry(from, root, options).finally(() => fs.unlinkSync(patch))
}

export function actionOf(result: { sessions: { id: string; action: string }[] }, id: string) {
  return result.sessions.find((session) => session.id === id)?.action
}

export function codesOf({ problems }: { problems: { code: string }[] }) {
  return problems.map(({ code }) => code)
}

export function logsOf(root: string, id: string) {
  return filesIn(join(root, 'sessions'))
    .filter((path) => basename(dirname(path)) === id && parseLogName(basename(path)))
    .sort()
}

/** The session's highest generation. */
export function logOf(root: string, id: string) {
  return logsOf(root, id).at(-1)!
}

export function bodyOf(bytes: Buffer) {
  return bytes.subarray(frameEnds(bytes)[0])
}

export async function textOf(path: string) {
  const bytes = fs.readFileSync(path)
  return path.endsWith('.zstd') ? collect(decodeText([bytes])) : bytes
}

/** The header, then every event. */
export async function linesOf(path: string) {
  return (await textOf(path))
    .toString()
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line))
}

/** Writes the log under another header, where that header says unless `path` is given. */
export async function reheader(root: string, from: string, changes: object, path?: string) {
  const header = { ...(await linesOf(from))[0], ...changes }
  // From v2 on, DSH demands this key.
  if (header.version >= 2) header.isSeeded ??= false
  const to = path ?? join(root, sessionFolder(header), logName({ version: header.version, compressed: true }))
  put(to, Buffer.concat([await encodeFrames([`${JSON.stringify(header)}\n`]), bodyOf(fs.readFileSync(from))]))
  return to
}

let seed = 1000

/** Appends frames as DSH would, carrying on the log's `seq`. */
export async function append(path: string, frames: (transcript: Transcript) => string[]) {
  const format = parseLogName(basename(path))!
  const { lastSeq, turns } = await readFacts([fs.readFileSync(path)], format)
  const transcript = Object.assign(new Transcript((await linesOf(path))[0], seed++), {
    nextSeq: lastSeq + 1,
    turns,
    time: Date.now() + seed,
  })
  const texts = frames(transcript)
  fs.appendFileSync(path, format.compressed ? await encodeFrames(texts) : texts.join(''))
}

export const aTurn = (transcript: Transcript) => transcript.turn({ scale: 0.02 })
export const opening = (transcript: Transcript) => [transcript.event('session/end-seed', {})]

export function work(root: string, id: string, frames = aTurn) {
  return append(logOf(root, id), frames)
}

/** Leaves the log with its header alone, and all of it in a sync tool's conflict copy. */
export function moveTurnsToCopy(log: string) {
  const bytes = fs.readFileSync(log)
  put(join(dirname(log), 'session (conflicted copy).jsonl.zstd'), bytes)
  put(log, bytes.subarray(0, frameEnds(bytes)[0]))
}

export function registryOf(root: string) {
  return readJson(join(root, 'storages/workspace.json'))
}

export function workspaceAt(root: string, path: string) {
  return Object.values<ReturnType<typeof readJson>>(registryOf(root).tables.workspaces).find(
    (workspace) => workspace.path === path,
  )
}

export function recordOf(root: string, id: string) {
  return readJson(join(root, 'storages/session_projcache.json')).tables.sessions[id]
}

/** For logs whose events are mere sketches, or lie under another version's header. DSH would refuse them. */
export function butRefusals<Found extends { code: string }>(found: Found[]) {
  return found.filter(({ code }) => !code.startsWith('refused-'))
}

export async function expectHealthy(root: string) {
  expect((await doctor({ root, deep: true })).findings).toEqual([])
}

/** The suite on the real DSH holds doctor's rules to DSH's own. */
export async function expectStartable(root: string) {
  if (fs.existsSync(root))
    expect((await doctor({ root })).findings.filter(({ severity }) => severity === 'stops-dsh')).toEqual([])
}
