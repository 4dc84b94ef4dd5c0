// The generated roots. Each is made once and kept in the work folder.
import fs from 'node:fs'
import { join } from 'node:path'
import { type BuiltSession, picture, RootBuilder, type RootSpec } from '../fixtures/root-builder.js'
import { encodeFrames, Transcript } from '../src/jobs/bench/transcript.js'
import type { Header } from '../src/dsh/log/header.js'
import { remove, WORK } from './measure.js'

export interface Shape {
  sessions: number
  bytes: number
  /** Logs of 22 MB, beside the others. */
  giants: number
  workspaces: number
  spec: RootSpec
  /** The share of sessions that are subagents, and of those with an image. */
  subagents: number
  images: number
  version: number
  /** How much text a turn has. */
  scale: number
  /** What a night adds: this many of the largest logs grow by this much each. */
  night: { logs: number; bytes: number }
}

const HEAVY: Shape = {
  sessions: 300,
  bytes: 400e6,
  giants: 2,
  workspaces: 12,
  spec: { cache: 'aggregate' },
  subagents: 0.2,
  images: 0.05,
  version: 0,
  scale: 1,
  night: { logs: 10, bytes: 200e3 },
}

export const SHAPES: Record<string, Shape> = {
  heavy: HEAVY,
  many: {
    ...HEAVY,
    sessions: 5000,
    bytes: 140e6,
    giants: 0,
    workspaces: 50,
    spec: { cache: 'files' },
    subagents: 0.5,
    images: 0.01,
    version: 4,
    night: { logs: 50, bytes: 20e3 },
  },
  // Not looked at while tuning: smaller frames, both cache layouts, more subagents and images.
  other: {
    ...HEAVY,
    sessions: 1500,
    bytes: 250e6,
    giants: 1,
    workspaces: 200,
    spec: { cache: 'both', seed: 2027 },
    subagents: 0.8,
    images: 0.1,
    scale: 0.3,
    night: { logs: 25, bytes: 80e3 },
  },
}

interface Growing {
  path: string
  size: number
  header: Header
  state: Pick<Transcript, 'nextSeq' | 'turns' | 'time'>
}

export interface GeneratedRoot {
  path: string
  projects: string
  sessions: number
  smallSession: string
  largestSession: string
  /** Appends a night's frames, and returns how many bytes that was. */
  grow(): Promise<number>
  /** Takes back what `grow` added. */
  reset(): void
}

/** Writes `root` and `projects` into `base`. */
export async function generate(base: string, shape: Shape, times: number) {
  const builder = new RootBuilder(join(base, 'root'), shape.spec)
  const { random } = builder
  const folders = Array.from({ length: shape.workspaces }, (_, index) =>
    join(base, 'projects', `${index % 3 ? 'project' : '项目'} ${index}`),
  )
  for (const folder of folders) fs.mkdirSync(folder, { recursive: true })

  // Sizes are skewed, as real ones are: most sessions are short.
  const weights = Array.from({ length: (shape.sessions - shape.giants) * times }, () => 50 ** random.next())
  const perWeight = ((shape.bytes - 22e6 * shape.giants) * times) / weights.reduce((total, weight) => total + weight)
  const sizes = [
    ...Array(shape.giants * times).fill(22e6),
    ...weights.map((weight) => Math.max(1, weight * perWeight - 4000 * shape.scale)),
  ]

  const sessions: BuiltSession[] = []
  let parent: BuiltSession | undefined
  for (const [index, size] of sizes.entries()) {
    const hasImage = random.next() < shape.images
    const image = hasImage ? picture(Uint8Array.from({ length: 60_000 }, () => random.between(0, 255))) : undefined
    const spec = { size, image, title: `Session ${index}`, scale: shape.scale }
    if (parent && random.next() < shape.subagents) {
      sessions.push(await builder.delegate(parent, spec))
    } else {
      parent = await builder.session({ ...spec, cwd: random.pick(folders), version: shape.version })
      sessions.push(parent)
    }
  }
  const logs = sessions.map(({ path, transcript }): Growing => {
    const { header, nextSeq, turns, time } = transcript
    return { path, size: fs.statSync(path).size, header, state: { nextSeq, turns, time } }
  })
  const { id } = await builder.session({
    cwd: folders[0],
    title: 'A small session',
    size: 30_000,
    version: shape.version,
  })
  builder.save()
  return {
    sessions: sizes.length + 1,
    smallSession: id,
    growing: logs.sort((a, b) => b.size - a.size).slice(0, shape.night.logs * times),
  }
}

export async function generatedRoot(name: string, times = 1): Promise<GeneratedRoot> {
  const shape = SHAPES[name]!
  const base = join(WORK, `${name}-x${times}`)
  const index = join(base, 'index.json')
  if (!fs.existsSync(index)) {
    remove(base)
    fs.writeFileSync(index, JSON.stringify(await generate(base, shape, times)))
  }
  const { growing, ...facts }: Awaited<ReturnType<typeof generate>> = JSON.parse(fs.readFileSync(index, 'utf8'))
  let transcripts: Transcript[] = []

  const reset = () => {
    for (const { path, size } of growing) fs.truncateSync(path, size)
    transcripts = growing.map(({ header, state }, seed) => Object.assign(new Transcript(header, seed), state))
  }
  const grow = async () => {
    let added = 0
    for (const [at, { path }] of growing.entries()) {
      for (const goal = added + shape.night.bytes; added < goal;) {
        const frames = await encodeFrames(transcripts[at]!.turn({ scale: shape.scale }))
        fs.appendFileSync(path, frames)
        added += frames.length
      }
    }
    return added
  }
  reset()
  return {
    ...facts,
    largestSession: growing[0]!.header.id,
    path: join(base, 'root'),
    projects: join(base, 'projects'),
    grow,
    reset,
  }
}
