export const tree = {
  'tree.too-large': [
    '{location} unpacks to more than the limit of 64 GiB.',
    'Unpack it yourself, and name the folder.',
  ],
  'tree.ratio': [
    '{location} unpacks to more than {ratio} times its size, which no DSH folder does.',
    'If you trust it, unpack it yourself, and name the folder.',
  ],
  'tree.too-many': ['{location} holds more than the limit of {count} files.', 'Name the DSH folder itself.'],
  'tree.entry-outside': 'its entry {name} points outside it',
  'tree.bad-checksum': 'its entry {path} does not match its checksum',
  'tree.zip-encrypted': ['{location} is a ZIP file with a password.', 'Unpack it yourself, and name the folder.'],
  'tree.zip-method': [
    '{location} packs {path} with a method other than Deflate.',
    'Unpack it yourself, and name the folder.',
  ],
  'tree.other-packer': [
    '{location} is packed in a format that dsh-pack does not read. It reads ZIP, tar and tar.gz.',
    'Unpack it yourself, and name the folder.',
  ],
  'tree.several-homes': [
    '{location} holds several DSH folders.',
    'Name one of them. If it is packed, unpack it first:',
  ],
  'tree.no-sessions': [
    '{location} is not a backup repository, and holds no DSH sessions.',
    "Name an archive, a backup repository, a DSH folder, a ZIP or tar of one, a ZIP from DSH's /export, or a log.",
  ],
  'tree.not-a-log': [
    '{location} is not a usable DSH log: {reason}.',
    'If it is a tar.zst file, unpack it, and name the folder. If it is a damaged log, run `dsh-pack doctor` on its DSH folder.',
  ],
  'tree.unreadable': '{path} cannot be read, so it is left out: {reason}',
  'tree.gzipped-log': '{path} is a gzipped DSH log, and is left out. To take it, name it as the source.',
  'tree.utf-16-log': '{path} is a DSH log that was saved as UTF-16, and is left out. To take it, save it as UTF-8.',
  'tree.odd-log':
    '{path} is a DSH log with a name or a form that DSH does not write, and is left out. To take it, name it as the source. If that fails and it is compressed, unpack it first.',
  'tree.packed-source':
    '{path} is an archive or an export of its own, and is left out. To take it, name it as the source.',
  'tree.link-not-followed':
    '{path} is a link to {link}, and is not followed. To take what is there, name it as the source.',
  'tree.is-link': 'it is a link, which is not followed',
  'tree.storage-too-large': 'it is over the limit of 256 MiB',
  'tree.torn-end':
    'Session {session}: its log ends with an unfinished write. Its complete lines are kept, as DSH would.',
  'tree.long-line': [
    '{path} has a line of over 256 MiB, which DSH does not write.',
    'Choose the other sessions by id.',
  ],
  'tree.compressed':
    'The logs were plain. They are compressed here, because this DSH folder is set to compress its logs.',
  'tree.made-plain': 'The logs were compressed. They are plain here, because this DSH folder has `compression: none`.',
  'tree.not-an-archive-name': [
    '{name} would be a dsh-pack archive, which is not what its name says.',
    'Name it {example}. For Markdown or HTML, use `dsh-pack share`.',
  ],
  'tree.last-written': '{location}, last written {time}',
} as const
