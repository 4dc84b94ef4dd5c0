import { expect, it } from 'vitest'
import { extentsOf } from '../../src/backup/extents.js'
import { Random } from '../../src/bench/random.js'

const bytesIn = (extents) =>
  extents.flatMap(([pack, offset, length]) => Array.from({ length }, (_, at) => `${pack}@${offset + at}`))

it('covers exactly the bytes of its parts, each once, in as few extents as can be', () => {
  const random = new Random(7)
  for (let round = 0; round < 300; round++) {
    const parts = Array.from({ length: random.between(0, 12) }, () => [
      random.pick(['a', 'b']),
      random.between(0, 40),
      random.between(1, 10),
    ])
    const [before, extents] = [structuredClone(parts), extentsOf(parts)]
    const used = new Set(bytesIn(before))
    expect([bytesIn(extents).sort(), parts]).toEqual([[...used].sort(), before])
    expect(extents.filter(([pack, offset, length]) => used.has(`${pack}@${offset + length}`))).toEqual([])
  }
})
