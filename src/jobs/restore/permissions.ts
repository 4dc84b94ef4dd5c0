// Notices when a merge lets the agent do more than it could before.

/** Narrowest first. */
const SANDBOX_MODES = ['read-only', 'workspace-write', 'danger-full-access']
/** What DSH gives a log that names no mode, unless it is set up otherwise. */
const USUAL_MODE = 'workspace-write'

/** A change to or from a mode that we do not know counts as wider. */
export function isWiderMode(before = USUAL_MODE, after = USUAL_MODE): boolean {
  const isKnown = SANDBOX_MODES.includes(before) && SANDBOX_MODES.includes(after)
  return isKnown ? SANDBOX_MODES.indexOf(after) > SANDBOX_MODES.indexOf(before) : before !== after
}
