import { expect, it } from 'vitest'
import { chooseLanguage } from '../../src/cli/choose-language.js'
import { msg } from '../../src/messages/message.js'
import { render } from '../../src/messages/render.js'
import { cli } from '../support/cli.js'

const CHINESE = { LC_ALL: 'zh_CN.UTF-8', LANGUAGE: '' }

it.each([
  [[], { LANG: 'zh_CN.UTF-8' }, 'zh'],
  [[], { LANG: 'zh_CN.UTF-8', LC_MESSAGES: 'en_GB' }, 'en'],
  [[], { LC_ALL: 'zh_TW', LC_MESSAGES: 'en_GB' }, 'zh'],
  [[], { LC_ALL: '', LANG: 'de_DE', LANGUAGE: 'de:zh_CN:en' }, 'zh'],
  [[], { LC_ALL: 'C', LANGUAGE: 'zh_CN' }, 'en'],
  [[], { LANG: 'fr_FR' }, 'en'],
  [['list', '--lang', 'ZH-cn'], { LANG: 'C' }, 'zh'],
  [['--lang=en', 'list'], { LANG: 'zh_CN' }, 'en'],
  [['list', '--lang', 'zh', '--json'], { LANG: 'zh_CN' }, 'en'],
])('takes %j with %j for %s', (args, env, language) => {
  expect(chooseLanguage(args, env)).toBe(language)
})

it('gives an error in the language of the system, and in English as JSON', () => {
  const args = ['undo', '--clear', 'x']
  const text = msg('changes.clear-takes-number')
  expect(cli(args, { env: CHINESE }).stderr).toContain(render(text, 'zh'))
  expect(JSON.parse(cli([...args, '--json'], { env: CHINESE }).stdout)).toEqual({
    error: { code: 'usage', message: render(text), hint: [expect.stringContaining('shows the numbers')] },
  })
})

it.each([
  [['lst'], msg('cli.did-you-mean', { guess: 'list' })],
  [['list', "--it's"], msg('cli.unknown-option', { name: "--it's" })],
  [['list', '--title'], msg('cli.missing-value', { name: '--title <text>' })],
  [['verify'], msg('cli.missing-argument', { name: 'paths' })],
  [['snapshots', 'a', 'b'], msg('cli.too-many-arguments')],
  [['move', 'a'], msg('restore.move-what')],
  [['move', 'a', 'b', 'c'], msg('restore.move-what')],
  [['undo', '--list', '--clear'], msg('cli.conflicting-options', { name: '--list', other: '--clear [change]' })],
  [['list', '--lang', 'fr'], msg('cli.not-a-choice', { option: '--lang', typed: 'fr', choices: [] })],
])('refuses %j in Chinese', (args, text) => {
  expect(cli(args, { env: CHINESE })).toMatchObject({ status: 2, stderr: expect.stringContaining(render(text, 'zh')) })
})

it.each([[[]], [['restore']], [['schedule']], [['schedule', 'install']]])('has help for %j in Chinese', (command) => {
  const { stdout } = cli([...command, '--help', '--lang', 'zh'])
  expect(stdout).toMatch(/^用法：/)
  expect(stdout).not.toMatch(/\b(?:the|for|default|choices|Options|Commands|Examples)\b/)
})
