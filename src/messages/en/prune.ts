export const prune = {
  'prune.not-converted': [
    'Snapshot {id} in {location} did not read back in the new format, so it stays as it was.',
    'Check that disk or server.',
  ],
} as const
