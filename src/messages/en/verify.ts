export const verify = {
  'verify.harmless-damage': '{fault}. No snapshot needs those bytes, but check that disk.',
} as const
