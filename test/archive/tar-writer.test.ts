import { setTimeout as sleep } from 'node:timers/promises'
import { expect, it } from 'vitest'
import { tarOf } from '../../src/sources/archive/tar-writer.js'
import { collect } from '../../src/system/chunks.js'

function entries(count: number, size: number, written = size) {
  const state = { added: 0, failure: undefined }
  const tar = tarOf(new Date(0), async (add) => {
    try {
      for (; state.added < count; state.added++)
        await add(`${state.added}`, size, async (write) => write(Buffer.alloc(written)))
    } catch (error) {
      throw (state.failure = error)
    }
  })
  return { tar, state }
}

it.each([0, 1, 512, 300_000])('writes every entry of %d bytes', async (size) => {
  const count = size > 512 ? 5 : 1000
  expect(await collect(entries(count, size).tar)).toHaveLength(count * (512 + Math.ceil(size / 512) * 512) + 1024)
})

it('stays near a slow reader, and stops the producer when the reader leaves', async () => {
  const { tar, state } = entries(10_000, 1000)
  await tar.next()
  await sleep(50)
  expect(state.added).toBeLessThan(200)
  await tar.return(undefined)
  expect(state.failure).toBeInstanceOf(Error)
})

it.each([1, 10_000])('fails if one of %d entries is not of its stated size', async (count) => {
  await expect(collect(entries(count, 1000, 999).tar)).rejects.toThrow(/size/i)
})
