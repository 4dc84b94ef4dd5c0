import { describe, expect, it } from 'vitest'
import { Random } from '../../src/jobs/bench/random.js'
import { makeFrame } from '../../src/frames/encode.js'
import { zstd } from '../../src/frames/native.js'
import { FrameScanner } from '../../src/index.js'
import { Checksum } from '../../src/system/checksum.js'
import { handMadeFrame, noise } from '../support/frames.js'

function scan(...chunks: Buffer[]) {
  const checksum = new Checksum()
  const scanner = new FrameScanner({}, checksum)
  for (const chunk of chunks) scanner.push(chunk)
  return { ...scanner.result, checksum: checksum.hex }
}

async function someFrames(random: Random) {
  const makers = [
    () => makeFrame(Buffer.from('a line of text\n'.repeat(random.between(1, 30)))),
    () => makeFrame(noise(random, random.between(0, 60))),
    () => makeFrame(Buffer.concat([Buffer.from('28b52ffd', 'hex'), noise(random, 20)])),
    () => zstd.compress(Buffer.alloc(300_000, 'x')),
    () => handMadeFrame({ header: [0x20, 7], blocks: [{ run: 7 }] }),
    () => handMadeFrame({ header: [0x60, 44, 0], blocks: [{ run: 100 }, { raw: Buffer.alloc(0) }, { run: 200 }] }),
    () => handMadeFrame({ header: [0x81, 0, 0, 3, 0, 0, 0], blocks: [{ raw: Buffer.from('abc') }] }),
  ]
  return Promise.all(Array.from({ length: 6 }, () => random.pick(makers)()))
}

describe('the scanner', () => {
  it.each([1, 2, 3, 4, 5, 6])('agrees with the decoder at every cut point (seed %i)', async (seed) => {
    const frames = await someFrames(new Random(seed))
    const log = Buffer.concat(frames)
    let whole = { wholeBytes: 0, frames: 0 }
    for (let size = 1; size <= log.length; size++) {
      const decodes = await zstd.decompress(log.subarray(0, size)).then(
        () => true,
        () => false,
      )
      if (decodes) whole = { wholeBytes: size, frames: whole.frames + 1 }
      expect(scan(log.subarray(0, size))).toMatchObject({ state: decodes ? 'whole' : 'torn', size, ...whole })
    }
    expect(whole.frames).toBe(frames.length)
  })

  it.each([1, 2, 3, 4, 5, 6])('gives one answer for every chunking (seed %i)', async (seed) => {
    const random = new Random(seed)
    const tail = random.pick([Buffer.alloc(0), Buffer.alloc(9), Buffer.from('28b52ffd0458', 'hex')])
    const log = Buffer.concat([...(await someFrames(random)), tail])
    const expected = scan(log)
    for (let at = 0; at <= log.length; at++) expect(scan(log.subarray(0, at), log.subarray(at))).toEqual(expected)
    for (let step = 1; step < 20; step++) {
      const chunks = Array.from({ length: Math.ceil(log.length / step) }, (_, index) =>
        log.subarray(index * step, (index + 1) * step),
      )
      expect(scan(...chunks)).toEqual(expected)
    }
  })

  it.each([
    ['00000000', /zero bytes/],
    ['502a4d1800000000', /skippable/],
    ['7b2274797065', /magic/],
    ['28b52ffd0c58', /reserved bit/],
    ['28b52ffd0058070000', /reserved type/],
    ['28b52ffd0058f9ffff', /larger than/],
  ])('names the offset and cause of %s', async (hex, cause) => {
    const frame = await makeFrame(Buffer.from('x\n'))
    const fault = { offset: frame.length, cause: expect.stringMatching(cause) }
    expect(scan(frame, Buffer.from(hex, 'hex'))).toMatchObject({ state: 'corrupt', frames: 1, fault })
  })

  it('feeds XXH64', () => {
    expect(scan().checksum).toBe('ef46db3751d8e999')
    expect(scan(Buffer.from('a'), Buffer.from('bc')).checksum).toBe('44bc2cf5ad770999')
  })
})
