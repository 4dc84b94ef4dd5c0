export const bench = {
  'bench.size-with-files': ['--size is only for a generated log.', 'Give files or --size, not both.'],
  'bench.bad-size': ['--size takes a size up to 4 GB.', 'Write it like 100MB.'],
  'bench.not-a-file': 'it is not a file',
  'bench.not-a-log': ['{path} is not a compressed DSH log: {reason}.', 'Name a session.jsonl.zstd file, or no file.'],
  'bench.damaged': [
    'The log of session {session} is damaged at byte {offset}: {reason}.',
    'Use a log that is not damaged.',
  ],
  'bench.timing': 'Timing {stage}',
} as const
