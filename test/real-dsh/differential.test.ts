// docs/refused-logs.md, "How the checks are tested", says how to run more cases.
import { afterAll, describe, expect, it } from 'vitest'
import { folder as makeFolder, makeScratch, remove } from '../support/files.js'
import { DSHS } from '../support/real-dsh.js'
import { compare } from './differential/compare.js'

const { DIFFERENTIAL_SEED: seed = 'final-1', DIFFERENTIAL_CASES: cases = '50', DIFFERENTIAL_KEEP: kept } = process.env
const count = Number(cases)
const folder = kept ? makeFolder(kept) : makeScratch()
afterAll(() => kept ?? remove(folder))

describe.each(DSHS)('DSH $version', (dsh) => {
  it(
    'loses no altered session that doctor --deep passes, and hardly keeps one that it does not',
    async () => {
      const { lost, misses, falseAlarms } = await compare(dsh, { seed, count, folder })
      console.info(
        `DSH ${dsh.version}: ${lost} of ${count} lost, ${misses.length} missed, ${falseAlarms.length} false alarms`,
      )
      expect(misses).toEqual([])
      // DSH gets over a few wrong values by luck.
      expect(falseAlarms.length, falseAlarms.join('\n')).toBeLessThanOrEqual(count / 50)
      expect(lost).toBeGreaterThan(count / 5)
      expect(lost).toBeLessThan(count * 0.95)
    },
    300_000 + count * 5000,
  )
})
