import { describe, expect, it } from 'vitest'
import { Random } from '../../src/jobs/bench/random.js'
import { encodeFrames } from '../../src/jobs/bench/transcript.js'
import { makeFrame } from '../../src/frames/encode.js'
import { frameEnds } from '../../src/frames/scanner.js'
import { decodeFrames } from '../../src/index.js'
import { flipped } from '../support/files.js'
import { handMadeFrame } from '../support/frames.js'

async function decode(log: Buffer, chunkBytes = log.length) {
  const chunks = Array.from({ length: Math.ceil(log.length / chunkBytes) }, (_, at) =>
    log.subarray(at * chunkBytes, (at + 1) * chunkBytes),
  )
  const [texts, faults] = [[], []]
  for await (const decoded of decodeFrames(chunks)) (decoded.fault ? faults : texts).push(decoded.fault ?? decoded.text)
  return { text: Buffer.concat(texts), faults, largest: Math.max(...texts.map(({ length }) => length)) }
}

const lines = Array.from({ length: 1500 }, (_, index) => `line ${index}\n`)
const hugeText = Buffer.alloc(40e6, lines.join(''))

describe('decoding', () => {
  it('gives the text in order whatever the chunking', async () => {
    const [log, random] = [await encodeFrames(lines), new Random(1)]
    for (const chunkBytes of [log.length, 7, random.between(20, 5000)])
      expect((await decode(log, chunkBytes)).text.toString()).toBe(lines.join(''))
  })

  it('names the frame that fails its checksum, and goes on', async () => {
    const log = await encodeFrames(lines)
    const ends = frameEnds(log)
    const { text, faults } = await decode(flipped(log, ends[700] - 1))
    expect(faults).toMatchObject([{ offset: ends[699], cause: expect.stringMatching(/checksum/) }])
    expect(text.toString()).toBe(lines.toSpliced(700, 1).join(''))
  })

  it('streams a huge frame a block at a time, between ordinary ones', async () => {
    const small = await encodeFrames(['a\n'])
    const { text, faults, largest } = await decode(Buffer.concat([small, await makeFrame(hugeText), small]), 1000)
    expect(text.equals(Buffer.concat([Buffer.from('a\n'), hugeText, Buffer.from('a\n')]))).toBe(true)
    expect({ faults, largest }).toEqual({ faults: [], largest: 128 * 1024 })
  })

  it("checks a huge frame's checksum", async () => {
    expect((await decode(flipped(await makeFrame(hugeText), -1))).faults).toMatchObject([
      { offset: 0, cause: expect.stringMatching(/checksum/) },
    ])
  })

  it('refuses a huge frame whose window would not fit in memory', async () => {
    const frame = handMadeFrame({ header: [0, 0xa0], blocks: Array(300).fill({ run: 1000 }) })
    expect((await decode(frame)).faults).toMatchObject([{ offset: 0, cause: expect.stringMatching(/window/) }])
  })

  it('takes no flipped bit before the last frame for a torn tail', async () => {
    const log = await encodeFrames(lines.slice(0, 4))
    const [first, second] = frameEnds(log)
    for (let bit = first * 8; bit < second * 8; bit++) {
      const damaged = Buffer.from(log)
      damaged[bit >> 3] ^= 1 << (bit & 7)
      const { text, faults } = await decode(damaged, 30)
      if (faults.length === 0) expect(text.toString(), `bit ${bit}`).toBe(lines.slice(0, 4).join(''))
    }
  })

  it('keeps the complete blocks of a torn frame', async () => {
    const log = await encodeFrames(['whole\n', 'only its checksum is missing\n'])
    expect(await decode(log.subarray(0, -2))).toMatchObject({
      text: Buffer.from('whole\nonly its checksum is missing\n'),
      faults: [],
    })
    expect((await decode(log.subarray(0, -9))).text.toString()).toBe('whole\n')
  })
})
