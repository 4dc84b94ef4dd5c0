import fs from 'node:fs'

const CHANGES = [
  'openSync',
  'writevSync',
  'writeFileSync',
  'fsync',
  'renameSync',
  'linkSync',
  'unlinkSync',
  'mkdirSync',
  'rmdirSync',
  'rmSync',
  'utimesSync',
]

/** Calls `before(name, args)` ahead of each call that changes the disk. Returns what stops it. */
export function watchFileOperations(before) {
  const originals = CHANGES.map((name) => [name, fs[name]])
  for (const [name, original] of originals) {
    fs[name] = (...args) => {
      if (name !== 'openSync' || String(args[1]).startsWith('w')) before(name, args)
      return original(...args)
    }
  }
  return () => Object.assign(fs, Object.fromEntries(originals))
}
