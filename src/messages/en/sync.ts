export const sync = {
  'sync.which-repository': [
    '{root} has not been synced yet, or its repository was forgotten.',
    'Name the backup repository once, like `dsh-pack sync ~/Dropbox/dsh`.',
  ],
  'sync.nothing-anywhere': [
    'There is no backup repository at {location}, and there are no sessions in {root}.',
    'Check both paths. If the repository is in a shared folder, wait until it has arrived.',
  ],
  'sync.not-remembered': 'The next sync needs its arguments again, because they could not be saved: {reason}',
  'sync.not-arrived':
    'Some work of {machine} could not be taken yet: {reason}. If a shared folder is still delivering it, sync again later. Otherwise run `dsh-pack backup` on that machine, which stores it again.',
  'sync.bad-ledger':
    'The marks, names and removals of {machine} cannot be read, so only its sessions were taken. Update dsh-pack, and sync on that machine again.',
  'sync.damaged-there': 'Session {id} is damaged on {machine}, so that copy was not taken.',
  'sync.removal-waits':
    'Session {id} was removed on another machine. It stays here for now, because {path}, a copy of its log, has turns that the removed one lacked. To bring them into the log, run: {command}',
  'sync.removal-lost': 'Session {id} was removed on one machine and has newer work on another, so it is kept.',
  'sync.vanished':
    'Session {session} has vanished from this machine without `dsh-pack remove`. Sync neither brings it back nor removes it elsewhere. To get it back: {restore}  To remove it everywhere, run this on {machine}: {remove}',
  'sync.unplaced':
    'The project {from} has no folder on this machine, so {sessions|its # session was|its # sessions were} skipped. Give it a folder with --map. If it is a git project, you can also open a clone of it in DSH here.',
  'sync.unused-map': '--map {from} fits no session of another machine yet. It is remembered for later.',
  'sync.waiting':
    "DSH is running on {root}, so the other machines' work is waiting. Quit DSH and sync again, or add --wait.",
  'sync.unfinished':
    'Nothing was taken, because a change to {root} was interrupted and DSH is running. Quit DSH and sync again.',
  'sync.nothing-taken': 'Nothing was taken from the other machines',
  'sync.phase-waiting': 'Waiting for DSH to quit',
  'sync.total-removed': '{count} removed',
  'sync.total-marks': '{count|# archived or pinned mark|# archived or pinned marks} changed',
  'sync.total-names': '{count|# workspace|# workspaces} renamed',
  'sync.removed': '{id}  {title}: removed on another machine',
  'sync.arrived': 'From other machines: {totals}.',
  'sync.arrived-dry': 'Dry run. From other machines: {totals}.',
  'sync.arrived-waiting': 'Waiting, from other machines: {totals}.',
  'sync.nothing-new': 'Nothing new from {machines}.',
  'sync.alone': 'No other machine uses this backup repository yet.',
  'sync.nothing-to-send': 'Nothing new to put in {repository}.',
} as const
