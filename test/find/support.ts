import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { RootBuilder, type SessionSpec } from '../../fixtures/root-builder.js'
import { type ShowOptions, showSession } from '../../src/index.js'
import type { Transcript } from '../../src/jobs/bench/transcript.js'
import { filesIn, folder, scratch } from '../support/files.js'

const STEP = { turn: 3, step: 1 }
const SHOWN = { surfaceOp: 'append' }
export const text = (words: string) => ({ type: 'text', text: words })

export function prompt(log: Transcript, words: string, source: object = { kind: 'user' }) {
  return log.event('user/message', { role: 'user', id: 'm', content: [text(words)], source }, SHOWN)
}

export function reply(log: Transcript, words: string, more: object = {}) {
  return log.event(
    'assistant/message',
    { ...STEP, message: { role: 'assistant', content: [text(words)] }, ...more },
    SHOWN,
  )
}

export function toolUse(log: Transcript, args: object | string, result: string) {
  const json = typeof args === 'string' ? args : JSON.stringify(args)
  const content = log.header.version < 4 ? [{ type: 'tool-result', content: [text(result)] }] : [text(result)]
  return (
    log.event('tool/call', { ...STEP, callId: 'c', name: 'bash', arguments: json }) +
    log.event('tool/result', { ...STEP, message: { content } }, SHOWN)
  )
}

/** A reply in deltas of three characters, as its format keeps one. Unless it is finished, no message repeats it. */
export function streamed(log: Transcript, words: string, isFinished: boolean) {
  const texts = words.match(/[^]{1,3}/gu)!
  const run = (part: string[]) => ({ index: 0, dt: part.slice(1).map(() => 1), texts: part })
  if (log.header.version > 1) {
    const stream = [texts.slice(0, 5), texts.slice(5)].map((part) => ({ type: 'text-chunks', time0: 1, ...run(part) }))
    return [isFinished ? reply(log, words, { stream }) : log.event('assistant/attempt', { ...STEP, stream })]
  }
  const frames = texts.slice(0, 5).map((delta) => {
    return log.event('assistant/chunk', { ...STEP, chunk: { type: 'text-delta', index: 0, text: delta } })
  })
  const rest = texts.slice(5)
  const packed = { type: 'text-chunks', seq0: log.nextSeq, time0: log.time, data: { ...STEP, ...run(rest) } }
  log.nextSeq += rest.length
  return [...frames, `${JSON.stringify(packed)}\n`, isFinished ? reply(log, words) : log.event('step/end', STEP)]
}

export async function rootWith(spec: SessionSpec, compressed = true) {
  const at = scratch()
  const builder = new RootBuilder(at('root'), { compressed })
  const session = await builder.session({ cwd: folder(at('project')), title: 'A title', ...spec })
  return { at, builder, root: builder.save(), ...session }
}

export async function shown(options: ShowOptions) {
  let markdown = ''
  const result = await showSession({ ...options, onMarkdown: (piece) => void (markdown += piece) })
  return { markdown, ...result }
}

function stringsIn(value: unknown): string[] {
  if (typeof value === 'object' && value !== null)
    return Object.entries(value).flatMap(([key, inner]) => [key, ...stringsIn(inner)])
  if (typeof value !== 'string') return []
  try {
    return [value, ...stringsIn(JSON.parse(value))]
  } catch {
    return [value]
  }
}

/** Everything that an archive says, by tar and zstd and no code of ours, with JSON decoded and deltas joined. */
export function decodedByOthers(archive: string) {
  const into = folder(`${archive}.out`)
  if (spawnSync('tar', ['xf', archive, '-C', into]).status !== 0) throw new Error('tar failed')
  const texts = filesIn(into).flatMap((path) => {
    const bytes = path.endsWith('.zstd')
      ? spawnSync('zstd', ['-dc', path], { maxBuffer: Infinity }).stdout
      : fs.readFileSync(path)
    const lines = path.startsWith(join(into, 'sessions')) ? String(bytes).trimEnd().split('\n') : []
    const deltas = String(bytes).matchAll(
      /"(?:texts|args)":(\[(?:"(?:[^"\\]|\\.)*",?)*\])|-delta",.*?"(?:text|argumentsDelta)":("(?:[^"\\]|\\.)*")/g,
    )
    const joined = [...deltas].flatMap(([, list, one]) => JSON.parse(list ?? one!)).join('')
    return [String(bytes), bytes.toString('utf16le'), joined, ...lines.flatMap(stringsIn)]
  })
  return texts.join('\n')
}

/** The runs of eight characters of a secret that a text holds. */
export function piecesIn(haystack: string, secret: string) {
  const pieces = Array.from({ length: secret.length - 7 }, (_, at) => secret.slice(at, at + 8))
  return pieces.filter((piece) => haystack.includes(piece))
}
