export const schedule = {
  'schedule.cron-advice': 'cron skips a night on which this machine is off or asleep.',
  'schedule.windows-advice':
    'The task runs while you are signed in. If it misses a night, it runs soon after you sign in.',
  'schedule.launchd-advice':
    'If this Mac is asleep at that time, the backup runs when it wakes. If it is shut down, that night is skipped.',
  'schedule.systemd-advice':
    'If it misses a night, it runs at your next login. `loginctl enable-linger` lets it run while you are logged out.',
  'schedule.not-installed': '{program} is not installed.',
  'schedule.choose-another': 'Choose another scheduler with --scheduler. Or use --print, and set up the job yourself.',
  'schedule.program-gone':
    'The nightly backup to {repository} runs {program}, which is gone. Run `dsh-pack schedule install` again.',
  'schedule.failed': 'The nightly backup to {repository} ended with status {status}: {reason}',
  'schedule.overdue': 'The nightly backup to {repository} has not run since {time}.',
  'schedule.job-gone':
    'The nightly backup to {repository} is no longer in {scheduler}. Run `dsh-pack schedule install` again.',
  'schedule.none': 'No nightly backup is installed. To install one, run `dsh-pack schedule install REPO`.',
  'schedule.several': ['{count} nightly backups are installed.', 'Name one:'],
  'schedule.bad-record': ['{path} is damaged: {reason}.', 'Delete it, and run `dsh-pack schedule install` again.'],
  'schedule.rclone-variables':
    "The job does not get this shell's RCLONE_CONFIG_… variables, because they may be secret. Its remote must be in rclone's config file.",
  'schedule.npx': [
    "This dsh-pack runs from npx's cache, which npm may delete at any time.",
    'Install it with `npm install -g`, and run this again.',
  ],
  'schedule.bad-clock': ['--at {typed} is not a time of day.', 'Write it like 03:00 or 23:30.'],
  'schedule.control-character': ['{path} has a control character, which a scheduler cannot use.', 'Use another path.'],
  'schedule.backup-first': 'If you set up the job yourself, first run `dsh-pack backup` once.',
} as const
