export const common = {
  'common.sentences': '{before} {next}',
  'common.list-separator': ', ',
  'common.about-session': 'Session {session}: {text}',
  'common.sessions': '{count|# session|# sessions}',
} as const
