export const verify = {
  'verify.harmless-damage': '{fault}. No snapshot needs those bytes, but check that disk.',
  'verify.ends-otherwise': '{file} does not end as was recorded',
  'verify.not-a-log': '{path} is not a usable log at byte 0: {reason}.',
  'verify.damaged': '{path} is damaged at byte {offset}: {reason}.',
  'verify.torn':
    '{path} ends with an unfinished write, from byte {offset} of {size}. DSH keeps the complete lines. If this file is a copy, the copy was cut short.',
  'verify.unreadable': '{path} cannot be read: {reason}.',
  'verify.nothing': [
    '{path} holds nothing to verify.',
    'Name an archive, a backup repository, a log, or a folder that holds them.',
  ],
  'verify.wrong-content': '{file} does not match its name',
  'verify.no-snapshot': '{path} holds no snapshot.',
  'verify.snapshots-lost': 'So {count|# snapshot|# snapshots} cannot be opened: {ids}.',
  'verify.second-copy':
    'Its second copy is not damaged, so no snapshot is affected. Copy that file over this one: they are meant to be the same.',
  'verify.not-needed': 'No snapshot needs the damaged part.',
  'verify.harm':
    'This affects {sessionCount|# session|# sessions} ({sessions}) in {snapshotCount|# snapshot|# snapshots} ({snapshots}). Run `dsh-pack backup --rehash` to store again what the DSH folder still has.',
} as const
