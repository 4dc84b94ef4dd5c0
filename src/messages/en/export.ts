export const exporting = {
  'export.exists': ['{path} already exists.', 'Choose another name, or add --overwrite.'],
  'export.is-folder': ['{path} is a folder.', 'Name a file, such as {example}.'],
  'export.among-sessions': ["{path} is among DSH's own session files.", 'Save the archive in another place.'],
  'export.bad-name': ['Windows does not allow the file name {name}.', 'Leave out : and other special characters.'],
  'export.no-selection': [
    'Say which sessions to export.',
    'Give ids, --workspace, --title, --since or --all. `dsh-pack list` shows the sessions.',
  ],
  'export.needs-repository': ['--snapshot and --origin need a backup repository.', 'Add --from REPO.'],
  'export.identity-needs-from': [
    '--identity opens an encrypted archive, and encrypts nothing.',
    'Name that archive with --from, or leave --identity out.',
  ],
  'export.holds-secrets':
    'An archive hides nothing. It holds your prompts, your code and any secret that the agent saw. A forked session also holds the turns of its parent. For other people, use `dsh-pack share`, which masks secrets. This note is shown only once.',
} as const
