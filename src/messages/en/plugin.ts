export const plugin = {
  'plugin.command': 'Back up, sync, export and restore sessions',
  'plugin.usage':
    'Use /pack, /pack sync [REPO], /pack export [FILE], /pack restore SOURCE [--here], /pack doctor, /pack off or /pack on.',
  'plugin.unsupported':
    'The dsh-pack plugin needs DSH 0.2, with its sessions in the usual place, so it does nothing here. Remove it, and use the dsh-pack command.',
  'plugin.not-set': 'Nothing is backed up yet. To start, type /pack sync and a folder, like /pack sync ~/Dropbox/dsh.',
  'plugin.sync-needs-path': 'Type /pack sync alone, or with the path of a folder, like /pack sync ~/Dropbox/dsh.',
  'plugin.export-needs-file': 'Give the path of a file on this machine, like /pack export ~/session.dshpack.',
  'plugin.on': 'Every turn is backed up to {repository}.',
  'plugin.off': 'The backup to {repository} is switched off. /pack on starts it again.',
  'plugin.last-backup': 'Last backup: {time}.',
  'plugin.busy': 'A sync is running now.',
  'plugin.failed': 'The backup has been failing since {time}: {reason}',
  'plugin.problem': 'Problem: {message}',
  'plugin.session-problems':
    '{count|# problem concerns|# problems concern} single sessions ({codes}). `dsh-pack schedule status` names them.',
  'plugin.more-problems': 'And {count} more.',
  'plugin.held-back':
    '{count|# session has|# sessions have} changed on another machine and {count|is|are} open here. The changes arrive at the next start of DSH.',
  'plugin.unplaced':
    '{count|# session of another machine has|# sessions of other machines have} no project folder here. Open a git clone of the project in DSH, or run `dsh-pack sync --map OLD=NEW` once.',
  'plugin.arrived':
    'From other machines: {sessions|# session|# sessions} new or changed, {removed} removed, {others|# mark or name|# marks and names} changed.',
  'plugin.exported': 'Saved to {path} ({size}). It holds the whole conversation, with any secret in it.',
  'plugin.restored': '{count|# session was|# sessions were} added or changed, and {kept} needed no change.',
  'plugin.restore-open':
    '{count|# session is|# sessions are} open in DSH, and left unchanged. Start DSH again, and restore from another session before you open {count|it|them}.',
  'plugin.restore-unmapped':
    'Some of those sessions have no project folder on this machine. Add --here to put them in the project of this session, or use `dsh-pack restore` with --map.',
  'plugin.healthy': '{count|# session was|# sessions were} checked, and nothing is wrong.',
  'plugin.findings':
    '{count|# session was|# sessions were} checked. Findings: {codes}. For the details and repairs, quit DSH and run `dsh-pack doctor --deep`.',
  'plugin.session-open': 'Session {session} is open in DSH, so it is left as it is.',
  'plugin.not-listed': 'DSH refused a change to its list of sessions: {reason}',
  'plugin.unfinished': [
    'A change to {root} by the dsh-pack command was interrupted.',
    'Quit DSH and run that command again.',
  ],
  'plugin.stopped': 'The job stopped before it was done.',
  'plugin.alarm': 'dsh-pack cannot back up your sessions. {reason}',
  'plugin.label-repository': 'Backup repository',
  'plugin.label-sync': 'Sync now',
  'plugin.label-on': 'Sync after every turn, and every minute',
  'plugin.label-dismiss': 'Dismiss',
  'plugin.active': 'The plugin backs up {root} while DSH runs.',
  'plugin.reminder': "The plugin's last backup of {root} ended with status {status}: {reason}",
} as const
