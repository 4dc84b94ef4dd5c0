// Takes one seed through its steps, and asks the oracle after each.
import type { Action, Context } from './actions/action.js'
import { chooseAction, themesOf } from './actions/choose.js'
import { killCommandLine } from './actions/commands.js'
import { settle } from './actions/surroundings.js'
import { newSession } from './actions/work.js'
import { forgetDecodedFrames } from './frames.js'
import { Oracle } from './oracle.js'
import { Random } from './random.js'
import { MINUTE, World } from './world.js'

export interface Plan {
  seed: number
  /** The numbers of the steps to take. Each step's choices come from the seed and its number. */
  steps: number[]
  /** Themes to leave out. */
  without?: string[]
  unboundedDelays?: boolean
  /** Steps in which a real process is killed. */
  realKills?: number[]
}

export interface Run {
  plan: Plan
  /** A line for each step that did something. */
  story: string[]
  counts: Record<string, number>
  failure?: { kind: string; message: string; step: number }
}

export function range(first: number, last: number) {
  return Array.from({ length: last - first + 1 }, (_, index) => first + index)
}

export async function run(plan: Plan): Promise<Run> {
  const { seed, without = [], unboundedDelays = false, realKills = [] } = plan
  const world = new World(seed)
  const oracles = new Map(world.origins.map((origin) => [origin, new Oracle(world, origin)]))
  const themes = themesOf(seed, without)
  const report: Run = { plan, story: [], counts: {} }
  const paused: Context['paused'] = []

  function contextOf(origin: string, random: Random): Context {
    const count = (event: string) => {
      report.counts[event] = (report.counts[event] ?? 0) + 1
    }
    return {
      world,
      random,
      origin,
      root: world.rootOf(origin),
      oracle: oracles.get(origin),
      paused,
      unboundedDelays,
      count,
    }
  }

  async function take(action: Action, origin: string, random: Random) {
    const context = contextOf(origin, random)
    const done = await action(context)
    if (!done) return
    context.count('steps')
    report.story.push(`${String(world.step).padStart(4)} ${origin}: ${done}`)
    for (const oracle of oracles.values()) await oracle.check()
  }

  async function finish(context: Context) {
    const done = await settle(context)
    for (const oracle of oracles.values()) oracle.forget()
    return [...done, 'the end'].join('; ')
  }

  try {
    for (const origin of world.origins) await take(newSession, origin, new Random(seed, origin))
    for (const step of plan.steps) {
      const random = new Random(seed, step)
      world.step = step
      world.now += random.pick([100, MINUTE])
      // One root gets most of the steps, so that its faults pile up.
      const origin = random.chance(0.7) ? 'a' : random.pick(world.origins)
      await take(realKills.includes(step) ? killCommandLine : chooseAction(random, themes), origin, random)
    }
    world.step++
    await take(finish, 'a', new Random(seed, 'end'))
  } catch (error) {
    const message = error.kind ? error.message : error.stack
    report.failure = { kind: error.kind ?? 'fault in the test', message, step: world.step }
  } finally {
    for (const { thread } of paused)
      await thread.resume(world.conditions({ fault: { kind: 'kill', nth: 0, of: 'calls' } }))
    world.close()
    forgetDecodedFrames()
  }
  return report
}

/** Leaves out steps for as long as the run still fails in the same way. */
export async function shrink(failed: Run) {
  let best = failed
  let steps = failed.plan.steps.filter((step) => step <= failed.failure.step)
  for (const size of [16, 8, 4, 2, 1, 1]) {
    for (let end = steps.length; end > 0; end -= size) {
      const fewer = [...steps.slice(0, Math.max(0, end - size)), ...steps.slice(end)]
      const attempt = await run({ ...failed.plan, steps: fewer })
      if (attempt.failure?.kind !== failed.failure.kind) continue
      best = attempt
      steps = fewer
    }
  }
  return best
}

export function describeFailure({ plan, story, failure }: Run) {
  const settings = {
    SEEDS: plan.seed,
    ONLY: plan.steps.filter((step) => step <= failure.step).join(','),
    WITHOUT: plan.without?.join(','),
    KILLS: plan.realKills?.join(','),
    UNBOUNDED: plan.unboundedDelays && 1,
  }
  const variables = Object.entries(settings).flatMap(([name, value]) => (value ? `MODEL_${name}=${value}` : []))
  return [
    `Seed ${plan.seed} failed in step ${failure.step}. ${failure.message}`,
    ...story,
    `To replay it: ${variables.join(' ')} npx tsx test/model/explore.ts`,
  ].join('\n')
}

export function addCounts(totals: Run['counts'], { counts }: Run) {
  for (const [event, count] of Object.entries(counts)) totals[event] = (totals[event] ?? 0) + count
}
