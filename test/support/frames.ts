import type { Random } from '../../src/jobs/bench/random.js'

export function noise(random: Random, length: number) {
  return Buffer.from(Array.from({ length }, () => random.between(0, 255)))
}

/** A frame with no checksum, of forms that the compressor does not choose. A run is of the letter x. */
export function handMadeFrame({
  header = [0, 0x58],
  blocks,
}: {
  header?: number[]
  blocks: { raw?: Buffer; run?: number }[]
}) {
  const encoded = blocks.flatMap(({ raw, run = 0 }, index) => {
    const start = Buffer.alloc(3)
    start.writeUIntLE(((raw?.length ?? run) << 3) | (raw ? 0 : 2) | Number(index === blocks.length - 1), 0, 3)
    return [start, raw ?? Buffer.from('x')]
  })
  return Buffer.concat([Buffer.from([0x28, 0xb5, 0x2f, 0xfd, ...header]), ...encoded])
}
