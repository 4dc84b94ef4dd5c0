import { expect, it } from 'vitest'
import { makeFrame } from '../../src/frames/encode.js'
import { decodeWholeFrames } from '../../src/frames/shared-calls.js'
import { flipped } from '../support/files.js'

it.each([
  ['ordinary texts', ['a\n', '', 'b\nc\n', '项目']],
  ['texts that hold the separator', ['a\0', '\0b', 'c']],
  ['a last text that ends in it', ['a', 'b\0']],
])('gives each of %s back to its own request', async (_, texts) => {
  const frames = await Promise.all(texts.map((text) => makeFrame(Buffer.from(text))))
  expect((await Promise.all(frames.map((frame) => decodeWholeFrames(frame, 1)))).map(String)).toEqual(texts)
})

it('fails only the request whose frame is corrupt', async () => {
  const frame = await makeFrame(Buffer.from('text'))
  const texts = await Promise.all([frame, flipped(frame, -1), frame].map((each) => decodeWholeFrames(each, 1)))
  expect(texts.map((text) => text?.toString())).toEqual(['text', undefined, 'text'])
})
