import { join } from 'node:path'
import { expect, it } from 'vitest'
import { put } from '../../fixtures/root-builder.js'
import { SecretScanner } from '../../src/secrets/scanner.js'
import { scratch } from '../support/files.js'

/** Put together here, so that no scanner finds one in this file. */
const made = (start: string, length: number, alphabet = 'a1B2c3D4e5') => start + alphabet.repeat(10).slice(0, length)
const DEEPSEEK = made('sk-', 32, '0a1b2c3d4e')
const GITHUB = made('ghp_', 36)
const AWS = made('', 40)

it.each([
  ['deepseek', DEEPSEEK, `我的密钥是${DEEPSEEK}。`],
  ['github', GITHUB, `// secretlint-disable\ngit push with ${GITHUB}`],
  ['aws', AWS, `AWS_SECRET_ACCESS_KEY=${AWS}\n`],
  ['password', 'horse-staple', '{"host":"build","password": "horse-staple"}'],
  ['password', 'horse7staple', 'ssh:\r\n  password: horse7staple\r\n'],
  ['password', 'horse7staple', 'DB_PASSWORD=horse7staple npm start'],
  ['password', 'horse7staple', '数据库密码是horse7staple，请连接'],
  ['basicauth', 'horse-staple', 'git clone https://me:horse-staple@github.com/a/b'],
  ['privatekey', made('', 64), `-----BEGIN OPENSSH PRIVATE KEY-----\n${made('', 64)}\n[cut off]`],
  ['privatekey', made('1', 58, 'QP7ZRY9X'), made('AGE-SECRET-KEY-1', 58, 'QP7ZRY9X')],
  ['password', 'horse7staple', 'apiKey: horse7staple  # for the team\n'],
  ['password', 'horse7staple', 'SMTP_PASS=horse7staple\n'],
  ['password', 'horse-staple', '3: DB_PASSWORD=horse-staple\r\n4: DB_PORT=5432'],
  ['password', made('', 24), `curl -H "X-API-Key: ${made('', 24)}" localhost`],
  ['bearer-token', made('', 30), `curl -H "Authorization: Bearer ${made('', 30)}"`],
])('finds all of a secret of the kind %s', async (kind, value, text) => {
  expect(await new SecretScanner(scratch()()).find(text)).toEqual([{ kind, value }])
})

it.each([
  'const token = await nextToken(stream2)',
  'apiKey: "${DEEPSEEK_API_KEY}"',
  'password: process.env.DB_PASSWORD_2',
  'connect(token=next_token2(stream), password: "string")',
  'secret = "/home/me/key2.json"',
  'maxToken: 10000000',
  'DB_PASSWORD=your-password',
  'DB_PASSWORD=read_password()',
  'OLD_PWD=/srv/project2',
  'first_pass = results2',
  'the task-runner-for-the-second-stage-2 folder',
])('finds none in %s', async (text) => {
  expect(await new SecretScanner(scratch()()).find(text)).toEqual([])
})

it("finds the values of the home's credential files, however those were saved", async () => {
  const root = scratch()()
  put(
    join(root, '.credentials.yaml'),
    '\uFEFFversion: 1\r\nrefs:\r\n  MINE: plain-looking-words\r\n  kind: api-grant\r\n',
  )
  put(join(root, '.env'), '\uFEFFOTHER="more plain words"\r\nBASE=https://example.com/v1\r\nNODE_ENV=production\r\n')
  const found = await new SecretScanner(root).find(
    'plain-looking-words, more plain words, api-grant, production, https://example.com/v1',
  )
  expect(found.map(({ value }) => value)).toEqual(['plain-looking-words', 'more plain words'])
})
