import { expect, it } from 'vitest'
import { encodeFrames, Transcript } from '../../src/bench/transcript.js'
import { factsSchema } from '../../src/dsh/facts-schema.js'
import { hasSoundNumbers } from '../../src/dsh/facts.js'
import { readFacts } from '../../src/dsh/read-facts.js'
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
    size: bytes.length,
    wholeBytes: bytes.length,
    frames: compressed ? frames.length : 0,
    lastSeq,
    turns: 2,
    title: { seq: lastSeq, text: '"最后"' },
    directories: [{ type: 'working-directory/change', cwd: '/新' }],
    attachments: [{ sha256: IMAGE }, { sha256: FILE, name: 'a}b.txt' }],
  })
})

it.each([
  ['a gap', (frames: string[]) => frames.toSpliced(5, 1), /gap/],
  ['a repeat', (frames: string[]) => frames.toSpliced(5, 0, frames[4]), /steps back/],
  ['a line that is no event', (frames: string[]) => frames.toSpliced(5, 0, 'oops\n'), /not an event/],
])('names the frame with %s', async (_, change, cause) => {
  const log = await encodeFrames(change(sample().frames))
  expect((await readFacts([log], { version: 0, compressed: true })).fault).toEqual({
    offset: frameEnds(log)[4],
    cause: expect.stringMatching(cause),
  })
  expect((await readFacts([log], { version: 9, compressed: true })).fault).toBeUndefined()
})

it('calls a whole frame that ends inside a line damage, as DSH does', async () => {
  const log = await encodeFrames([...sample().frames, '{"type":'])
  expect((await readFacts([log], { version: 0, compressed: true })).fault?.cause).toMatch(/inside a line/)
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
        expect([stored.error, hasSoundNumbers(facts)], line).toEqual([undefined, true])
      }
})
