export const session = {
  'session.work-in-different-formats':
    'each copy has work that the other does not have, in logs of different format versions',
  'session.damaged-here': 'the copy here is damaged, and the other copy is not',
  'session.newer-there': 'the other copy has newer work',
  'session.title-or-format': 'the other copy was renamed, or was saved by another version of DSH',
  'session.damaged-there': 'the other copy is damaged',
  'session.newer-here': 'the copy here has newer work',
  'session.same': 'the two copies are the same',
  'session.damaged-and-different': 'the copy here is damaged, and its later part does not follow from the other copy',
  'session.diverged': 'both copies were continued: {here|# new turn|# new turns} here, and {there} in the other copy',
  'session.hidden-by-here': 'the v{version} log here would hide newer work that the other copy has in an older format',
  'session.hidden-by-there': "the other copy's v{version} log would hide newer work that is here in an older format",
} as const
