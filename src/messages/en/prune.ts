export const prune = {
  'prune.not-converted': [
    'Snapshot {id} in {location} did not read back in the new format, so it stays as it was.',
    'Check that disk or server.',
  ],
  'prune.drop-not-applied': '--drop-deleted was not used, because the newest backup could not read some files.',
  'prune.last-copy': 'last whole copy of {what}',
  'prune.last-attachments': 'last copy of {attachments|# attachment|# attachments}',
  'prune.last-labels': 'last copy of workspace titles or marks',
  'prune.nothing-deleted': 'Nothing was deleted.',
  'prune.may-be-late': 'Nothing is deleted for a week, because a sync tool may still deliver it.',
  'prune.delete-broken':
    'If no sync tool is still delivering it and you have no other copy of it, delete the file of snapshot {ids} in {location}/snapshots. Then prune again.',
  'prune.missing':
    '{count|Snapshot number|Snapshots number} {which} {count|is|are} missing from {location}, and no prune is known to have removed {count|it|them}.',
  'prune.strange-file':
    '{location}/{name} looks like a snapshot, but dsh-pack did not give it that name. Nothing was deleted. If a sync tool made it, wait until that tool ends. If not, move the file out of the backup repository.',
  'prune.recent': 'one of the last',
  'prune.day': 'day {day}',
  'prune.week': 'week of {day}',
  'prune.month': 'month {month}',
  'prune.bad-count': ['{flag} takes a whole number, 1 or more.', 'Leave it out, or write it like {flag} 7.'],
  'prune.drop-needs-rule': [
    '--drop-deleted needs a rule that says which snapshots to keep.',
    'Add one, such as --keep-daily 7.',
  ],
  'prune.newest': 'the newest',
  'prune.future': 'dated in the future',
  'prune.stopped': 'pruning stopped',
  'prune.space-not-freed': 'Snapshots were removed, but not all of their space was freed',
  'prune.backup-meanwhile': 'Another backup finished during this prune, so the next prune will free the space.',
  'prune.needs-rule': [
    'Say which snapshots to keep. Nothing was deleted.',
    'Add a rule, such as --keep-daily 7 --keep-weekly 4 --keep-monthly 12.',
  ],
  'prune.other-machines-only': "{location} has no snapshots of this machine's DSH folder.",
  'prune.back-up-first':
    'Nothing was deleted. Fix that problem, or first run `dsh-pack backup` to make a complete snapshot.',
  'prune.newest-damaged': 'The newest snapshot, {id}, is not complete: {reason}.',
  'prune.left-as-is': 'It was not changed. `dsh-pack verify` shows what is affected.',
} as const
