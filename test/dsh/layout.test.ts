import { join, resolve } from 'node:path'
import { expect, it } from 'vitest'
import { folderNameOf, parseLogName, resolveRoot, slugOf } from '../../src/dsh/layout.js'

it.each([
  ['C:\\Users\\you\\my project', '--C-Users-you-my~0020project--'],
  ['/home/you/项目', '--home-you-~9879~76EE--'],
  ['/a~b/😀', '--a~007Eb-~D83D~DE00--'],
  ['/', '--root--'],
  ['/-x', '--x--'],
  [`/${'y'.repeat(300)}`, `--${'y'.repeat(251)}--`],
  [undefined, '_no-cwd'],
])('slugs %s', (cwd, slug) => expect(slugOf(cwd)).toBe(slug))

it('escapes ids so that none leaves its project folder', () => {
  expect(['..', '.', '../x', 'a:b'].map(folderNameOf)).toEqual(['~002E~002E', '~002E', '..~002Fx', 'a~003Ab'])
})

it('knows every generation, and nothing else', () => {
  expect(parseLogName('session.v12.jsonl')).toEqual({ version: 12, compressed: false })
  expect(parseLogName('session.jsonl.zstd')).toEqual({ version: 0, compressed: true })
  for (const name of ['session.v0.jsonl', 'session.jsonl.zstd.tmp', 'session.lock'])
    expect(parseLogName(name)).toBeUndefined()
})

it('takes DSH_HOME unless it is blank', () => {
  expect(resolveRoot(undefined, { DSH_HOME: '/data/dsh/' })).toBe(resolve('/data/dsh'))
  expect(resolveRoot(undefined, { DSH_HOME: ' ' }, '/home/you')).toBe(resolve(join('/home/you', '.dsh')))
})
