import { describe, expect, it } from 'vitest'
import { Random } from '../../src/jobs/bench/random.js'
import { addonZstd, nodeZstd } from '../../src/frames/backends.js'
import { makeFrame } from '../../src/frames/encode.js'
import { CHECKSUM_FLAG, frameEnds } from '../../src/frames/scanner.js'
import { zstd } from '../../src/frames/native.js'
import { flipped } from '../support/files.js'
import { handMadeFrame, noise } from '../support/frames.js'

// Node fills its output in pieces of 16 KiB, or on the pool of 256 KiB.
const TEXTS = [0, 1, 16_383, 16_384, 16_385, 32_768, 262_144, 300_000].flatMap((size) => [
  Buffer.alloc(size, '项目 text\n'),
  noise(new Random(size), size),
])

describe.for([
  ['the addon', addonZstd()],
  ["Node's own zstd", nodeZstd],
])('%s', ([, backend]) => {
  // The addon has no build for some systems. CI also runs this file on DSH's Node 24, whose zstd is less strict.
  const test = it.skipIf(!backend)

  test('writes one frame with no checksum', async () => {
    for (const text of TEXTS) {
      const frame = await backend.compress(text)
      expect([frameEnds(frame), frame[4] & CHECKSUM_FLAG]).toEqual([[frame.length], 0])
      expect((await zstd.decompress(frame)).equals(text)).toBe(true)
    }
  })

  test('writes a frame header of the same form for any length of text', async () => {
    for (const text of TEXTS.filter(({ length }) => length > 0)) expect((await backend.compress(text))[4]).toBe(0)
  })

  test('reads every frame', async () => {
    const frames = await Promise.all(TEXTS.map((text) => makeFrame(text)))
    const run = handMadeFrame({ blocks: [{ run: 100 }, { raw: Buffer.alloc(0) }, { run: 200 }] })
    const text = await backend.decompress(Buffer.concat([...frames, run]))
    expect(text.equals(Buffer.concat([...TEXTS, Buffer.alloc(300, 'x')]))).toBe(true)
  })

  test('rejects a frame that is cut anywhere', async () => {
    const frame = await makeFrame(Buffer.from('a line of text\n'.repeat(9)))
    for (let size = 1; size < frame.length; size++) {
      const cut = frame.subarray(0, size)
      await expect(backend.decompress(cut)).rejects.toThrow()
      await expect(backend.decompress(Buffer.concat([frame, cut]))).rejects.toThrow()
    }
  })

  test('rejects a wrong checksum, whatever the length of the text', async () => {
    const sound = await makeFrame(Buffer.from('sound\n'))
    for (const text of TEXTS) {
      const frames = Buffer.concat([sound, flipped(await makeFrame(text), -1), sound])
      await expect(backend.decompress(frames)).rejects.toThrow(/checksum/)
    }
  })

  test('never gives other text for a flipped bit', async () => {
    const text = 'a line of text\n'.repeat(9)
    const frame = await makeFrame(Buffer.from(text))
    for (let bit = 0; bit < frame.length * 8; bit++) {
      const decoded = await backend.decompress(flipped(frame, bit >> 3, bit & 7)).then(String, () => 'rejected')
      expect([text, 'rejected']).toContain(decoded)
    }
  })

  test('gives each of many calls at once its own text, whatever fails beside it', async () => {
    const random = new Random(7)
    const frames = await Promise.all(TEXTS.map((text) => makeFrame(text)))
    const calls = Array.from({ length: 200 }, async () => {
      const chosen = Array.from({ length: random.between(1, 4) }, () => random.between(0, TEXTS.length - 1))
      const input = Buffer.concat(chosen.map((index) => frames[index]))
      if (random.next() < 0.2) return expect(backend.decompress(flipped(input, -1))).rejects.toThrow(/checksum/)
      const text = await backend.decompress(input)
      expect(text.equals(Buffer.concat(chosen.map((index) => TEXTS[index])))).toBe(true)
    })
    await Promise.all(calls)
  })

  test('rejects bytes after the last frame', async () => {
    const frame = await makeFrame(Buffer.from('text'))
    for (const tail of [Buffer.alloc(16), Buffer.from('not a frame')])
      await expect(backend.decompress(Buffer.concat([frame, tail]))).rejects.toThrow()
  })
})
