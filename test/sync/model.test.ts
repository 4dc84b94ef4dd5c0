// Three machines work, tidy, sync and fail at random. SYNC_SEEDS=100-200 runs other seeds.
import { join, sep } from 'node:path'
import { expect, it, vi } from 'vitest'
import { backup, doctor, undo } from '../../src/index.js'
import { Random } from '../model/random.js'
import { withFault } from '../support/faults.js'
import { filesIn, tree } from '../support/files.js'
import { rename } from '../support/histories.js'
import { withhold } from '../support/repositories.js'
import { aTurn, codesOf, opening } from '../support/roots.js'
import { forgetState, type Machine, machines } from './machines.js'

// Listing processes takes longer than these syncs do.
vi.mock('../../src/dsh/runtime/running.js', () => ({ refuseRunningDsh: async () => {} }))

const [FIRST, LAST] = (process.env.SYNC_SEEDS ?? '1-5').split('-').map(Number)
const STEPS = 45
const YEAR = 365 * 86_400_000
const CLOCK_ERRORS = { a: 0, b: -YEAR, c: YEAR }

class World {
  readonly log: string[] = []
  /** The start of every turn that anyone made, less those in a copy that its user removed. */
  readonly turns = new Set<number>()
  readonly removed = new Set<number>()
  #now = Date.UTC(2027, 0, 1)

  constructor(
    readonly random: Random,
    readonly repository: string,
  ) {}

  /** Few sessions get most of the work, so that machines meet in them. */
  async pick(machine: Machine, { usable = false } = {}) {
    const sessions = (await machine.sessions()).filter(
      ({ parent, mark }) => !parent && !(usable && mark === 'archived'),
    )
    const titled = sessions.sort((x, y) => x.id.localeCompare(y.id))
    const logins = titled.filter(({ title }) => title?.startsWith('Login'))
    const session = this.random.pick(logins.length > 0 && this.random.chance(0.6) ? logins : titled)
    this.log.push(`  on ${session?.id}`)
    return session
  }

  async append(machine: Machine, id: string, frames) {
    const before = new Set(await machine.turnsOf(id))
    this.#now += 100_000
    await machine.work(id, (transcript) =>
      frames(Object.assign(transcript, { time: this.#now + CLOCK_ERRORS[machine.name] })),
    )
    for (const turn of await machine.turnsOf(id)) if (!before.has(turn)) this.turns.add(turn)
  }

  /** Whatever goes wrong, it is only ever one of these. */
  async sync(machine: Machine, allowed: string[] = []) {
    const result = await machine.join()
    expect(codesOf(result).filter((code) => !allowed.includes(code))).toEqual([])
    return result
  }
}

type Action = (world: World, machine: Machine) => Promise<unknown>

const onSession =
  (act: (world: World, machine: Machine, id: string) => unknown, usable = true): Action =>
  async (world, machine) => {
    const session = await world.pick(machine, { usable })
    if (session) await act(world, machine, session.id)
  }

const ACTIONS: Record<string, [weight: number, action: Action]> = {
  work: [8, onSession((world, machine, id) => world.append(machine, id, aTurn))],
  open: [2, onSession((world, machine, id) => world.append(machine, id, opening))],
  rename: [
    3,
    onSession((world, machine, id) => world.append(machine, id, rename(`Login ${world.random.hex().slice(0, 4)}`))),
  ],
  mark: [
    4,
    onSession(({ random }, machine, id) => machine.mark(id, random.pick(['archived', 'pinned', null] as const)), false),
  ],
  nameWorkspace: [
    2,
    async ({ random }, machine) => machine.nameWorkspace(random.pick(['app', '项目']), random.pick(['x', 'y', 'app'])),
  ],
  start: [
    2,
    async (world, machine) => {
      const { id } = await machine.start({ version: world.random.pick([0, 4]) }, world.random.pick(['app', '项目']))
      await world.append(machine, id, aTurn)
    },
  ],
  delegate: [
    2,
    onSession(async (world, machine, id) => {
      const { cwd } = (await machine.sessions()).find((each) => each.id === id)
      const child = await machine.start({ parent: id, cwd })
      await world.append(machine, child.id, aTurn)
      await world.append(machine, id, (transcript) =>
        transcript.turn({ scale: 0.02, parts: [{ type: 'text', text: child.id }] }),
      )
    }),
  ],
  remove: [
    2,
    onSession(async (world, machine, id) => {
      const before = await machine.view()
      await machine.remove(id)
      const after = await machine.view()
      for (const [each, { turns }] of Object.entries(before))
        for (const turn of each in after ? [] : turns) {
          world.turns.delete(turn)
          world.removed.add(turn)
        }
    }, false),
  ],
  sync: [10, (world, machine) => world.sync(machine)],
  syncAndUndo: [1, async (world, machine) => (await world.sync(machine)).change && undo({ root: machine.root })],
  backup: [1, ({ repository }, { root, name }) => backup({ root, repository, origin: name })],
  forgetState: [1, async () => forgetState()],
  syncAndDie: [4, ({ random }, machine) => withFault('crash', random.between(1, 120), () => machine.join())],
  syncWithLateFiles: [
    4,
    async (world, machine) => {
      const { random, repository } = world
      const others = filesIn(repository).filter((path) => !path.startsWith(join(repository, machine.name) + sep))
      const deliver = withhold(others.filter((path) => /\.(pack|layer|snapshot)$/.test(path) && random.chance(0.3)))
      if (random.chance(0.3)) await withFault('crash', random.between(1, 120), () => machine.join())
      else await world.sync(machine, ['not-arrived'])
      deliver()
    },
  ],
}
const DECK = Object.entries(ACTIONS).flatMap(([name, [weight]]) => Array<string>(weight).fill(name))

it.each(Array.from({ length: LAST - FIRST + 1 }, (_, at) => FIRST + at))('converges with seed %i', async (seed) => {
  const { at, repository, a, b, c } = await machines()
  const all = [a, b, c]
  for (const machine of [b, c]) await machine.join()
  const world = new World(new Random('sync', seed), repository)
  try {
    for (let step = 0; step < STEPS; step++) {
      const [name, machine] = [world.random.pick(DECK), world.random.pick(all)]
      world.log.push(`${machine.name} ${name}`)
      await ACTIONS[name][1](world, machine)
    }
    for (const machine of [...all, ...all]) await world.sync(machine)

    const view = await a.view()
    for (const machine of [b, c]) expect(await machine.view()).toEqual(view)
    const held = new Set(Object.values(view).flatMap(({ turns }) => turns))
    expect([...world.turns].filter((turn) => !held.has(turn))).toEqual([])
    // No branch is there twice, unless it came back in place of a removed one.
    const branches = Object.values(view).filter(({ turns }) => !world.removed.has(turns[0]))
    for (const end of branches.map(({ turns }) => turns.at(-1)).filter((turn) => world.turns.has(turn)))
      expect(branches.filter(({ turns }) => turns.includes(end))).toHaveLength(1)

    const before = tree(at(), { history: true })
    for (const machine of all) expect(await machine.sync()).toMatchObject({ change: null, backup: null, problems: [] })
    expect(tree(at(), { history: true })).toEqual(before)
    // A session that is started here has no record in the cache.
    for (const { root } of all)
      expect((await doctor({ root, deep: true })).findings.filter(({ code }) => code !== 'missing-title')).toEqual([])
  } catch (error) {
    throw new Error(`after\n${world.log.join('\n')}`, { cause: error })
  }
})
