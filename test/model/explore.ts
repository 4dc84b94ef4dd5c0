// The long run: `npx tsx test/model/explore.ts`. README.md in this folder lists its variables.
import { Background } from './background.js'
import { addCounts, describeFailure, range, run, shrink } from './runner.js'

function listIn(name: string) {
  return process.env[name]?.split(',').filter(Boolean)
}

/** Takes a list such as `1-20,35`. */
function numbersIn(name: string) {
  return listIn(name)?.flatMap((part) => {
    const [first, last = first] = part.split('-').map(Number)
    if (!Number.isInteger(first) || !Number.isInteger(last)) throw new Error(`${name} takes numbers, such as 1-20,35.`)
    return range(first, last)
  })
}

const seeds = numbersIn('MODEL_SEEDS') ?? range(1, 1000)
const settings = {
  steps: numbersIn('MODEL_ONLY') ?? range(1, Number(process.env.MODEL_STEPS ?? 100)),
  without: listIn('MODEL_WITHOUT'),
  realKills: numbersIn('MODEL_KILLS'),
  unboundedDelays: process.env.MODEL_UNBOUNDED === '1',
}
const totals: Record<string, number> = {}
const failedSeeds: Record<string, number[]> = {}

for (const seed of seeds) {
  const report = await run({ seed, ...settings })
  addCounts(totals, report)
  if (report.failure) {
    failedSeeds[report.failure.kind] = [...(failedSeeds[report.failure.kind] ?? []), seed]
    console.log(`${describeFailure(process.env.MODEL_SHRINK === '0' ? report : await shrink(report))}\n`)
    process.exitCode = 1
  } else if (seeds.length === 1) {
    console.log(report.story.join('\n'))
  }
}
await Background.stopAll()
console.log(`${seeds.length} seeds: ${JSON.stringify(totals)}\nFailed: ${JSON.stringify(failedSeeds)}`)
