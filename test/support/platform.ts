// Why a test cannot run on Windows, or under Wine. Each skip names what is missing.
import type { TestContext } from 'vitest'

/** Set by test/windows/windows. */
const isWine = process.env.DSH_PACK_TEST_WINE !== undefined

const MISSING_ON_WINDOWS = {
  signals: 'Windows has no POSIX signals',
  'file modes': 'Windows has no POSIX file modes or owners',
  fifos: 'Windows has no named pipes in its file system',
  'POSIX names': 'Windows refuses some names and paths that POSIX allows',
  'letter case': 'Windows disks ignore letter case',
  'POSIX programs': 'Windows has no POSIX shell or its programs',
  '/proc': 'Windows has no /proc',
}

const MISSING_UNDER_WINE = {
  links: 'Wine has no symbolic links or junctions',
  'birth times': 'Wine gives a folder its last change as its time of birth',
}

type Feature = keyof typeof MISSING_ON_WINDOWS | keyof typeof MISSING_UNDER_WINE

const missingHere: Partial<Record<Feature, string>> = {
  ...(process.platform === 'win32' ? MISSING_ON_WINDOWS : {}),
  ...(isWine ? MISSING_UNDER_WINE : {}),
}

/** Skips the running test where the system lacks one of these: `it('…', (test) => { needs(test, 'signals') … })`. */
export function needs(test: TestContext, ...features: Feature[]) {
  for (const feature of features) {
    const reason = missingHere[feature]
    if (reason) test.skip(reason)
  }
}
