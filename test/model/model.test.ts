// The quick set. README.md in this folder tells how to run many more steps.
import { afterAll, expect, it } from 'vitest'
import { needs } from '../support/platform.js'
import { Background } from './background.js'
import { addCounts, describeFailure, type Plan, range, run } from './runner.js'

afterAll(() => Background.stopAll())

/** Returns how often each kind of event happened. */
async function expectNoLoss(plans: Plan[]) {
  const totals: Record<string, number> = {}
  for (const plan of plans) {
    const report = await run(plan)
    if (report.failure) expect.fail(describeFailure(report))
    addCounts(totals, report)
  }
  return totals
}

it('keeps every turn and label through random work and faults', async () => {
  const totals = await expectNoLoss(range(1, 20).map((seed) => ({ seed, steps: range(1, 100) })))
  expect(totals.backups).toBeGreaterThan(100)
  for (const event of ['snapshots pruned', 'space freed', 'kills', 'pauses'])
    expect(totals[event], event).toBeGreaterThan(5)
})

it('keeps them when the command line is really killed', async (test) => {
  needs(test, 'signals')
  const realKills = [15, 25, 30, 40]
  const totals = await expectNoLoss([17, 18].map((seed) => ({ seed, steps: range(1, 50), realKills })))
  expect(totals['real kills']).toBeGreaterThan(2)
})
