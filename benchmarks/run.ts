// `npm run bench -- [SUITE...] [--only TEXT] [--rounds N] [--cold] [--alone]`. docs/performance.md has the method.
import fs from 'node:fs'
import { parseArgs } from 'node:util'
import { chill, median, peakMemory, printHead, printRow, remove, STATE, time, warm } from './measure.js'
import { OUT, type Race, racesOn } from './races.js'
import { generatedRoot, SHAPES } from './roots.js'
import { SPECIAL_CASES } from './special-cases.js'

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    only: { type: 'string', default: '' },
    rounds: { type: 'string' },
    cold: { type: 'boolean' },
    alone: { type: 'boolean' },
  },
})

/** Ours and each peer in turn, in every round; the ratio is the median of the rounds' ratios. */
async function runRace({ before, reads = [], ours, peers, isShort }: Race, root: string) {
  const rounds = Number(values.rounds ?? (isShort ? 15 : 5))
  if (isShort) warm(root)
  const setCache = values.cold ? chill : () => isShort || warm(root, ...reads)
  const results = []
  for (let round = 0; round < rounds; round++) {
    await before?.()
    const own = await time(ours, setCache)
    const others = values.alone ? [{ name: 'none', seconds: NaN }] : []
    for (const [name, peer] of values.alone ? [] : Object.entries(peers))
      others.push({ name, seconds: await time(peer, setCache) })
    results.push({ own, best: others.sort((a, b) => a.seconds - b.seconds)[0]! })
  }
  const memory = values.alone ? NaN : await peakMemory(ours)
  const peer = results.map(({ best }) => best).sort((a, b) => a.seconds - b.seconds)[rounds >> 1]!
  return {
    own: median(results.map(({ own }) => own)),
    peer,
    ratio: median(results.map(({ own, best }) => own / best.seconds)),
    memory,
  }
}

/** A suite is a shape, such as `heavy`, or a multiple of one, such as `heavy-x10`. */
async function raceOn(suite: string) {
  const [shape = '', times = '1'] = suite.split('-x')
  if (!SHAPES[shape])
    throw new Error(`Suites: ${[...Object.keys(SHAPES), 'heavy-x10', ...Object.keys(SPECIAL_CASES)].join(', ')}`)
  const root = await generatedRoot(shape, Number(times))
  printHead(suite, 'Job', 'Ours (s)', 'Peer', 'Peer (s)', 'Ratio', 'Target', 'Peak (MB)')
  for (const race of racesOn(root, values.alone).filter(({ job }) => new RegExp(values.only).test(job))) {
    const { own, peer, ratio, memory } = await runRace(race, root.path)
    const target = !values.cold && race.targets?.[['heavy', 'many'].indexOf(suite)]
    printRow(
      race.job,
      own.toFixed(3),
      peer.name,
      peer.seconds.toFixed(3),
      ratio,
      target ? `${target}${ratio > target ? ' **missed**' : ''}` : '',
      memory.toFixed(0),
    )
  }
  root.reset()
}

process.env.XDG_STATE_HOME = STATE
for (const suite of positionals.length > 0 ? positionals : ['heavy', 'many']) {
  remove(OUT, STATE)
  fs.mkdirSync(OUT, { recursive: true })
  await (SPECIAL_CASES[suite] ?? raceOn)(suite)
}
remove(OUT)
