export const sources = {
  'sources.left-out': '{path} is left out. {reason}',
  'sources.vanished': 'It was deleted before it could be read.',
  'sources.replaced': 'It was replaced while it was being read. Run the command again.',
  'sources.unreadable': 'It cannot be read: {reason}. Check that disk, and close any program that holds the file.',
  'sources.too-large': 'An archive holds no file of 8 GiB or more.',
  'sources.rest-unread': 'the rest could not be read for the export ({reason})',
  'sources.cut-short': 'Only the first {offset} bytes of {path} are in the archive. {reason}',
} as const
