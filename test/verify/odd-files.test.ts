// What a command says when a path is not what it should be.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { cli } from '../support/cli.js'
import { copy, filesIn, folder, remove } from '../support/files.js'
import { needs } from '../support/platform.js'
import { exportAll, textOf, twoMachines } from '../support/roots.js'

const RAW_ERRNO = /\bE[A-Z]{2,}\b/

const SPECIAL_FILES = {
  'a named pipe': (path: string) => execFileSync('mkfifo', [path]),
  'an endless device': (path: string) => fs.symlinkSync('/dev/zero', path),
}

describe.each(Object.entries(SPECIAL_FILES))('%s', (_, make) => {
  it.for(['sessions', 'attachments', 'storages', 'cordis.patch.yml'])('in %s hangs no command', async (place, test) => {
    needs(test, 'fifos')
    const { at, A, B, plain } = await twoMachines({ cache: 'both' })
    const archive = await exportAll(A)
    // DSH's settings are read only where logs of both encodings are found.
    if (place === 'cordis.patch.yml') fs.writeFileSync(plain.path.replace(/\.zstd$/, ''), await textOf(plain.path))
    const paths = { sessions: [plain.path], 'cordis.patch.yml': [join(A, place)] }[place] ?? filesIn(join(A, place))

    for (const args of [
      ['list'],
      ['export', '--all', '-o', at('out')],
      ['backup', at('repository')],
      ['verify', B, '--deep'],
      ['doctor', '--deep', '--fix'],
      ['restore', archive],
      ['move', at('a'), folder(at('b'))],
    ]) {
      copy(A, B)
      for (const path of paths.map((each) => each.replace(A, B))) {
        remove(path)
        make(path)
      }
      const { status, stdout, stderr } = cli([...args, '--root', B], { timeout: 30_000, killSignal: 'SIGKILL' })
      expect([0, 1, 3], `${args[0]}: ${stderr}`).toContain(status)
      expect(stdout + stderr, args[0]).not.toMatch(RAW_ERRNO)
      expect(stderr, args[0]).not.toContain('fault in dsh-pack')
      if (place === 'sessions' && !['list', 'move'].includes(args[0]))
        expect(stdout + stderr, args[0]).toContain('not a file')
    }
  })
})

it('names a link to a disk that is not there, and a file in the place of a folder', async (test) => {
  needs(test, 'links', 'POSIX names')
  const { at, A, B } = await twoMachines()
  const archive = await exportAll(A)
  fs.symlinkSync(at('unplugged', 'sessions'), join(folder(B), 'sessions'))

  for (const [args, cause] of [
    [['restore', archive, '--root', B], `is a link to ${at('unplugged', 'sessions')}, which is not there`],
    [['restore', archive, '--root', join(archive, 'root')], `${archive} is a file, not a folder`],
    [['export', '--all', '--root', A, '-o', join(archive, 'x', 'y')], `${archive} is a file, not a folder`],
  ]) {
    const { status, stderr } = cli(args)
    expect([status, stderr]).toEqual([1, expect.stringContaining(cause)])
    expect(stderr).not.toMatch(RAW_ERRNO)
  }
})

it('says so when standard output is full', async (test) => {
  test.skip(!fs.existsSync('/dev/full'), 'this system has no /dev/full')
  const { A } = await twoMachines()
  for (const args of [['list'], ['list', '--json'], ['export', '--all', '-o', '-']]) {
    const full = fs.openSync('/dev/full', 'w')
    const { status, stderr } = cli([...args, '--root', A], { stdio: ['ignore', full, 'pipe'] })
    fs.closeSync(full)
    expect([status, stderr.match(/^error: .*/gm)]).toEqual([1, [expect.stringMatching(/output: the disk is full/)]])
  }
})
