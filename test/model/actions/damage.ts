// What goes wrong in a root.
import fs from 'node:fs'
import { dirname } from 'node:path'
import { soundFrames, wholeFrames } from '../frames.js'
import type { Random } from '../random.js'
import { imagesIn, logsIn, registryPath, sessionOf } from '../root.js'
import { remove } from '../world.js'
import type { Action, Context } from './action.js'
import { withTurns } from './work.js'

type Harm = (bytes: Buffer, context: Context) => Promise<[Buffer, string]> | [Buffer, string]

function harmLog(harm: Harm): Action {
  return async (context) => {
    const log = context.random.pick(logsIn(context.root))
    if (!log || fs.statSync(log).size === 0) return undefined
    const [bytes, done] = await harm(fs.readFileSync(log), context)
    context.world.write(log, bytes)
    return `${sessionOf(log)}: ${done}`
  }
}

function framesUpToAny(bytes: Buffer, random: Random) {
  return bytes.subarray(0, random.pick(wholeFrames(bytes))?.end)
}

export function flipAnyBit(bytes: Buffer, random: Random) {
  const at = random.between(0, bytes.length - 1)
  bytes[at] ^= 1 << random.between(0, 7)
  return `flip a bit in byte ${at} of ${bytes.length}`
}

export const flipBit = harmLog((bytes, { random }) => [bytes, flipAnyBit(bytes, random)])

export const tearTail = harmLog((bytes, { random }) => {
  const lost = Math.min(bytes.length, random.between(1, 100))
  return [bytes.subarray(0, -lost), `tear ${lost} bytes off`]
})

export const cutLog = harmLog((bytes, { random }) => {
  const size = random.pick([framesUpToAny(bytes, random).length, random.between(0, bytes.length - 1), 0])
  return [bytes.subarray(0, size), `cut from ${bytes.length} to ${size} bytes`]
})

export const padWithZeros = harmLog((bytes, { random }) => {
  const zeros = random.between(1, 300)
  if (random.chance(0.5)) return [Buffer.concat([bytes, Buffer.alloc(zeros)]), `add ${zeros} zeros`]
  const start = random.between(0, bytes.length - 1)
  const end = Math.min(bytes.length, start + zeros)
  return [bytes.fill(0, start, end), `zero bytes ${start} to ${end} of ${bytes.length}`]
})

/** The other copy never had this one's damage. */
export const replaceByDivergedCopy = harmLog(async (bytes, context) => {
  const { random } = context
  const soundBytes = soundFrames(bytes).at(-1)?.end ?? 0
  const shared = framesUpToAny(bytes.subarray(0, soundBytes), random)
  const turns = random.between(1, 3)
  return [
    await withTurns(context, shared, turns),
    `replace by its first ${shared.length} bytes and ${turns} other turns`,
  ]
})

export function deleteSession({ random, root }: Context) {
  const log = random.pick(logsIn(root))
  if (!log) return undefined
  remove(random.chance(0.8) ? dirname(log) : log)
  return `delete ${sessionOf(log)}`
}

export function loseImage({ world, random, root }: Context) {
  const path = random.pick(imagesIn(root))
  if (!path) return undefined
  const name = fs.readFileSync(path, 'utf8')
  remove(path)
  if (random.chance(0.7)) return `delete ${name}`
  world.write(path, 'not an image')
  return `overwrite ${name}`
}

export function deleteRoot({ root }: Context) {
  remove(root)
  return 'delete the root'
}

export function deleteRegistry({ root }: Context) {
  if (!fs.existsSync(registryPath(root))) return undefined
  remove(registryPath(root))
  return 'delete workspace.json'
}

export function damageRegistry({ world, random, root }: Context) {
  const path = registryPath(root)
  if (!fs.existsSync(path)) return undefined
  const bytes = fs.readFileSync(path)
  const forms = { half: bytes.subarray(0, bytes.length / 2), zeros: Buffer.alloc(bytes.length), nothing: '' }
  const form = random.pick(Object.keys(forms))
  world.write(path, forms[form])
  return `leave ${form} of workspace.json`
}
