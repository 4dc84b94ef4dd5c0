import fs from 'node:fs'
import { dirname } from 'node:path'
import { describe, expect, it, vi } from 'vitest'
import { MAX_EVENT_BYTES } from '../../src/dsh/log/events.js'
import { backup, inspect, search, type SearchOptions } from '../../src/index.js'
import { Random } from '../../src/jobs/bench/random.js'
import { Packs } from '../../src/sources/repository/format/packs.js'
import { cli, cliJson } from '../support/cli.js'
import { copy } from '../support/files.js'
import { append, codesOf, exportAll, logOf, twoMachines, work } from '../support/roots.js'
import { prompt, reply, rootWith, shown, streamed, toolUse } from './support.js'

async function found(options: SearchOptions) {
  const { matches, problems } = await search(options)
  expect(problems).toEqual([])
  return matches.flatMap(({ hits }) => hits.map(({ kind, line }) => `${kind}: ${line}`))
}

const inEscapes = (json: string) =>
  json.replace(/[^\0-\x7f]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)

describe.each([0, 1, 2, 3, 4])('format version %i', (version) => {
  it('finds what people wrote and read, and the workings on request', async () => {
    const { root } = await rootWith({
      version,
      title: 'The Zebra crossing',
      then: (log) => [
        prompt(log, 'first line\nFix "C:\\Temp" 里的正则\nlast line'),
        prompt(log, 'a zebra in the instructions', { kind: 'agent-instructions', form: 'instructions' }),
        toolUse(log, inEscapes(JSON.stringify({ command: 'grep "斑马\\d"' })), 'no ZEBRA here'),
        ...streamed(log, 'A finished word on the zebra', true),
        ...streamed(log, 'The stream broke at the zebra', false),
      ],
    })
    expect(await found({ root, text: 'zebra', hits: 9 })).toEqual([
      'title: The Zebra crossing',
      'reply: The stream broke at the zebra',
      'reply: A finished word on the zebra',
    ])
    expect(await found({ root, text: '"c:\\temp" 里' })).toEqual(['prompt: Fix "C:\\Temp" 里的正则'])
    expect(await found({ root, text: '^fix \\".*正则$', regex: true })).toHaveLength(1)
    expect(await found({ root, text: 'surfaceOp', tools: true })).toEqual([])
    expect(await found({ root, text: '斑马' })).toEqual([])
    expect(await found({ root, text: '"斑马\\d', tools: true })).toEqual(['tool-call: grep "斑马\\d"'])
    expect(await found({ root, text: 'zebra here', tools: true })).toEqual(['tool-result: no ZEBRA here'])
  })
})

it('rules out no line that holds the text, however it is spelled', async () => {
  const random = new Random(7)
  const letters = [...'kK\u212asSſσςΣßẞıIiİéÉ中文"\\/\t𐐀𐐨😀.*(']
  const word = (length: number) => Array.from({ length }, () => random.pick(letters)).join('')
  const words = Array.from({ length: 150 }, () => `§${word(8)}`)
  const spellings = [
    (json: string) => json,
    inEscapes,
    (json: string) =>
      json.replace(/(?<=§.*)[/kK](?=.*"\}\],"source")/g, (c) =>
        c === '/' ? '\\/' : `\\u00${c === 'k' ? '6B' : '4b'}`,
      ),
  ]
  const { root } = await rootWith({ then: (log) => words.map((each) => random.pick(spellings)(prompt(log, each))) })
  let hits = 0
  for (let round = 0; round < 60; round++) {
    const part = [...random.pick(words)].slice(2, random.between(4, 6)).join('')
    const text = random.pick([part, part.toUpperCase(), part.toLowerCase()])
    if (text.trim() === '') continue
    const unfiltered = [...text].map((letter) => `\\u{${letter.codePointAt(0)!.toString(16)}}`).join('')
    const expected = await found({ root, text: unfiltered, regex: true, hits: 999 })
    expect(await found({ root, text, hits: 999 }), text).toEqual(expected)
    hits += expected.length
  }
  expect(hits).toBeGreaterThan(60)
})

it('gives the newest first, and work that only a lower generation has', async () => {
  const { root, builder, id, at } = await rootWith({
    then: (log) => ['1', '2', '3', '4'].map((n) => prompt(log, `zebra ${n}`)),
  })
  await builder.session({ id, cwd: at('project'), version: 4 })
  const newer = await builder.session({ cwd: at('project'), then: (log) => [reply(log, 'zebra 5')] })
  builder.save()
  const streamedIds: string[] = []
  const { matches } = await search({ root, text: 'zebra', onMatch: ({ session }) => void streamedIds.push(session.id) })
  expect(streamedIds).toEqual([newer.id, id])
  expect(matches[1]).toMatchObject({
    hits: [{ line: 'zebra 4' }, { line: 'zebra 3' }, { line: 'zebra 2' }],
    hasMore: true,
  })
  expect(await found({ root, text: 'zebra', selection: { ids: [newer.id] } })).toEqual(['reply: zebra 5'])
})

it('reads a line of 5 MB, and says so when one is too long', async () => {
  const long = (bytes: number) => `${'x'.repeat(bytes)} zebra`
  const { root, path } = await rootWith({ then: (log) => [prompt(log, long(5e6))] }, false)
  expect(await found({ root, text: 'zebra' })).toEqual([`prompt: …${'x'.repeat(29)} zebra`])
  await append(path, (log) => [prompt(log, long(MAX_EVENT_BYTES + 3e6)), reply(log, 'zebra after it')])
  const result = await search({ root, text: 'zebra after' })
  expect([result.matches.length, codesOf(result)]).toEqual([1, ['damaged-log']])
})

it('goes on after a damaged frame, and reports it', async () => {
  const { root, id, path } = await rootWith({})
  const bytes = fs.readFileSync(path)
  bytes[bytes.length - 1]! ^= 1
  await append(path, (log) => [reply(log, 'zebra')])
  fs.writeFileSync(path, bytes, { flag: 'r+' })
  const result = await search({ root, text: 'zebra' })
  expect([result.matches.length, codesOf(result)]).toEqual([1, ['damaged-log']])
  expect((await shown({ root, id })).markdown).toMatch(/cannot be read[^]*> zebra/)
})

it('covers every machine and snapshot of a repository, and reads each range once', async () => {
  const { A, B, at, plain, pictured } = await twoMachines()
  const repository = at('repository')
  copy(A, B)
  await work(A, pictured.id, (log) => [prompt(log, 'zebra, since deleted')])
  await work(A, plain.id, (log) => [prompt(log, 'zebra, shared by both copies')])
  await backup({ root: A, repository, origin: 'desk' })
  const before = fs.readFileSync(plain.path)
  await work(A, plain.id, (log) => [prompt(log, 'zebra, since overwritten')])
  await backup({ root: A, repository, origin: 'desk' })
  fs.writeFileSync(plain.path, before)
  await work(A, plain.id, (log) => [prompt(log, 'something else')])
  fs.rmSync(dirname(pictured.path), { recursive: true })
  await backup({ root: A, repository, origin: 'desk' })
  await append(logOf(B, plain.id), (log) => [prompt(log, 'zebra, on the laptop')])
  await backup({ root: B, repository, origin: 'laptop' })

  const read = vi.spyOn(Packs.prototype, 'read')
  const { matches } = await search({ from: repository, text: 'zebra', hits: 9 })
  const ranges = read.mock.calls.flatMap(([each]) => each.map(String))
  read.mockRestore()
  expect(new Set(ranges).size).toBe(ranges.length)
  const places = matches.flatMap(({ hits }) => hits.map(({ line, place }) => [line, place?.origin, place?.isDeleted]))
  expect(places.sort()).toEqual([
    ['zebra, on the laptop', 'laptop', false],
    ['zebra, shared by both copies', 'desk', false],
    ['zebra, since deleted', 'desk', true],
    ['zebra, since overwritten', 'desk', false],
  ])

  expect((await shown({ from: repository, id: pictured.id })).markdown).toContain('zebra, since deleted')
  const { deleted } = await inspect({ source: repository, origin: 'desk' })
  expect(deleted).toMatchObject([{ id: pictured.id, title: '看图', workspace: '项目' }])
  const elsewhere = await inspect({ source: repository, origin: 'desk', selection: { workspaces: ['my project'] } })
  expect(elsewhere.deleted).toEqual([])
})

it('keeps text from acting on the terminal, and gives status 1 for no match', async () => {
  const { root } = await rootWith({ title: 'T\x1b]0;x\x07', then: (log) => [prompt(log, 'zebra \x1b[2J\u202e')] })
  const { status, stdout } = cli(['search', 'ZEBRA', '--from', await exportAll(root)])
  expect([status, stdout]).toEqual([0, expect.stringContaining('User: zebra \\u001b[2J\\u202e')])
  expect(stdout).not.toContain('\x1b')
  expect(cliJson(['search', 'okapi', '--root', root])).toMatchObject({ status: 1, searched: 1, matches: [] })
  for (const bad of [{ text: ' ' }, { text: '(', regex: true }, { text: 'a', hits: 0 }, { text: 'a', origin: 'desk' }])
    await expect(search({ root, ...bad })).rejects.toMatchObject({ code: 'usage' })
})
