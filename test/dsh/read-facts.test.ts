import { expect, it } from 'vitest'
import { encodeFrames, Transcript } from '../../src/jobs/bench/transcript.js'
import { factsSchema } from '../../src/dsh/log/facts-schema.js'
import { FACTS_VERSION, factsOfHeader, isCurrent } from '../../src/dsh/log/facts.js'
import { readFacts } from '../../src/dsh/log/read-facts.js'
import { frameEnds } from '../../src/frames/scanner.js'

const [IMAGE, FILE, QUOTED] = ['a', 'b', 'c'].map((digit) => digit.repeat(64))
const ref = (sha256: string, rest: object) => ({ attachment: { attachmentId: `sha256:${sha256}`, ...rest } })

function sample() {
  const transcript = new Transcript({ type: 'session', version: 0, id: 's', createdAt: 0 }, 1)
  const parts = [
    ref(IMAGE, { mediaType: 'image/png', name: 'red.png' }),
    ref(FILE, { name: 'a}b.txt' }),
    ref(FILE, { name: '../escape' }),
    { text: JSON.stringify(ref(QUOTED, {})) },
  ]
  const frames = [
    `${JSON.stringify(transcript.header)}\n`,
    ...transcript.turn({ scale: 0.05, parts }),
    transcript.title('first'),
    transcript.event('working-directory/change', { cwd: '/old' }),
    ...transcript.turn({ scale: 0.5 }),
    transcript.event('working-directory/change', { cwd: '/新' }),
    `${JSON.stringify({ seq: transcript.nextSeq++, data: { title: '"最后"' }, type: 'session/title' })}\n`,
  ]
  return { frames, lastSeq: transcript.nextSeq - 1 }
}

it.each([
  ['compressed', true, false, Infinity],
  ['compressed, parsing every line', true, true, Infinity],
  ['plain, in small chunks', false, false, 13],
])('learns the same from a log that is %s', async (_, compressed, thorough, step) => {
  const { frames, lastSeq } = sample()
  const bytes = compressed ? await encodeFrames(frames) : Buffer.from(frames.join(''))
  const chunks =
    step === Infinity
      ? [bytes]
      : Array.from({ length: Math.ceil(bytes.length / step) }, (_, at) => bytes.subarray(at * step, (at + 1) * step))
  expect(await readFacts(chunks, { version: 0, compressed }, { thorough })).toEqual({
    version: FACTS_VERSION,
    size: bytes.length,
    wholeBytes: bytes.length,
    frames: compressed ? frames.length : 0,
    lastSeq,
    turns: 2,
    title: { seq: lastSeq, text: '"最后"' },
    directories: [{ type: 'working-directory/change', cwd: '/新' }],
    attachments: [{ sha256: IMAGE }, { sha256: FILE, name: 'a}b.txt' }],
    oddAttachments: ['../escape'],
    hasHead: true,
    // Some of the sample's events are mere sketches, and v0 knows no change of directory.
    isSuspect: true,
  })
})

it.each([
  ['a gap', (frames: string[]) => frames.toSpliced(5, 1), 'dsh.seq-gap'],
  ['a repeat', (frames: string[]) => frames.toSpliced(5, 0, frames[4]), 'dsh.seq-steps-back'],
  ['a line that is no event', (frames: string[]) => frames.toSpliced(5, 0, 'oops\n'), 'dsh.not-an-event'],
])('names the frame with %s', async (_, change, code) => {
  const log = await encodeFrames(change(sample().frames))
  expect((await readFacts([log], { version: 0, compressed: true })).fault).toEqual({
    offset: frameEnds(log)[4],
    cause: expect.objectContaining({ code }),
  })
  expect((await readFacts([log], { version: 9, compressed: true })).fault).toBeUndefined()
})

it('calls a whole frame that ends inside a line damage, as DSH does', async () => {
  const log = await encodeFrames([...sample().frames, '{"type":'])
  expect((await readFacts([log], { version: 0, compressed: true })).fault?.cause).toEqual({
    code: 'dsh.ends-inside-line',
  })
})

const ODD_NUMBERS = ['0.5', '-3', '1e300', '1e999', '9'.repeat(30), '9007199254740991', '"1"', 'null', '[]']
const ODD_TEXTS = ['""', '"\\ud800"', '"\\u0000"', '"con"', '"a/b"', `"${'长'.repeat(200)}"`, '7', 'null', '{}']

it.each([0, 4, 5])('gives facts that can be stored and read again, whatever a v%i log holds', async (version) => {
  const lines = (seq: string, text: string) => [
    `{"type":"session/title","seq":${seq},"data":{"title":${text}}}\n`,
    `{"type":"text-chunks","seq0":${seq},"data":{"dt":[1,2]}}\n`,
    `{"type":"sandbox/mode","seq":${seq},"data":{"mode":${text}}}\n`,
    `{"type":"working-directory/change","seq":${seq},"time":${seq},"data":{"cwd":${text}}}\n`,
    `{"type":"user/message","seq":${seq},"data":{"attachment":{"attachmentId":"sha256:${FILE}","name":${text}}}}\n`,
    `{"type":"turn/start","seq":${seq},"time":${seq},"data":${text}}\n`,
  ]
  for (const seq of ['0', ...ODD_NUMBERS])
    for (const line of ODD_TEXTS.flatMap((text) => lines(seq, text)))
      for (const thorough of [false, true]) {
        const facts = await readFacts([await encodeFrames(['{}\n', line])], { version, compressed: true }, { thorough })
        const stored = factsSchema.safeParse(JSON.parse(JSON.stringify(facts)))
        expect([stored.error, [facts.lastSeq, facts.title?.seq ?? 0].every(Number.isSafeInteger)], line).toEqual([
          undefined,
          true,
        ])
      }
})

it('accepts the odd numbers that 0.1.0 stored, and knows not to trust them', () => {
  const stored = {
    ...factsOfHeader({ headerBytes: 10, compressed: true }),
    version: undefined,
    lastSeq: 0.5,
    title: { seq: 1e300, text: 'Odd' },
  }
  expect([factsSchema.safeParse(stored).success, isCurrent(stored)]).toEqual([true, false])
})

const sortKeys = (_key: string, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? 1 : -1))) : value
const spaced = (value: unknown) => JSON.stringify(value, null, 1).replace(/\n */g, ' ')

it.each([
  ['with spaces', spaced],
  ['with other key orders', (event) => JSON.stringify(event, sortKeys)],
  ['with CRLF', (event) => `${JSON.stringify(event)}\r`],
  [
    'with escapes',
    (event) =>
      JSON.stringify(event)
        .replaceAll('/', '\\/')
        .replace(/(?<="attachment)I|(?<=^\{")t/g, escape),
  ],
  [
    "with DSH's start and another spelling after it",
    ({ data, ...start }) =>
      `${JSON.stringify(start).slice(0, -1)},"data":${spaced(JSON.parse(JSON.stringify(data, sortKeys)))}}`,
  ],
])('learns the same from lines that were written again %s', async (_, spell) => {
  const [header, ...body] = sample().frames.join('').trimEnd().split('\n')
  const factsOf = async (lines: string[]) => {
    const log = await encodeFrames([header, ...lines].map((line) => `${line}\n`))
    const facts = await readFacts([log], { version: 0, compressed: true })
    return { ...facts, size: 0, wholeBytes: 0, attachments: new Set(facts.attachments) }
  }
  const respelled = body.map((line) => (line.startsWith('{"type"') ? spell(JSON.parse(line)) : line))
  expect(await factsOf(respelled)).toEqual(await factsOf(body))
})

function escape(letter: string) {
  return `\\u00${letter.charCodeAt(0).toString(16)}`
}

it.each([JSON.stringify, spaced])('reads a line that is too long to keep, with its attachments (%#)', async (spell) => {
  const content = [
    ref(FILE, { name: 'a.txt' }),
    { text: 'x'.repeat(6_000_000) },
    ref(IMAGE, { mediaType: 'image/png' }),
  ]
  const text = Buffer.from(`{}\n${spell({ type: 'user/message', seq: 0, time: 0, data: { content } })}\n`)
  const cuts = [0, 80, 2_000_000, 5_000_000, text.length - 90, text.length]
  const chunks = cuts.slice(1).map((end, index) => text.subarray(cuts[index], end))
  const { fault, lastSeq, attachments } = await readFacts(chunks, { version: 4, compressed: false })
  expect([fault, lastSeq, attachments]).toEqual([undefined, 0, [{ sha256: FILE, name: 'a.txt' }, { sha256: IMAGE }]])
})
