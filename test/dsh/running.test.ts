import { describe, expect, it } from 'vitest'
import { isDshCommand, parseMacProcesses, parseWindowsProcesses } from '../../src/dsh/processes.js'
import { mayUseRoot } from '../../src/dsh/running.js'
import { isWindows } from '../support/files.js'

it.each([
  ['/usr/bin/node', '/usr/bin/node /usr/local/bin/dsh web', true],
  ['node', 'node /x/node_modules/.bin/dsh --profile web', true],
  [
    'node.exe',
    '"C:\\Program Files\\nodejs\\node.exe" "C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js" web',
    true,
  ],
  ['DeepSeek Harness.exe', '"C:\\Apps\\DeepSeek Harness.exe"', true],
  ['/Applications/DeepSeek Harness.app/Contents/MacOS/DeepSeek Harness', 'DeepSeek Harness', true],
  ['node', 'node /usr/local/bin/dsh-pack restore /backups/dsh', false],
  ['node', 'node build.js /home/you/dsh', false],
  ['vim', 'vim /usr/local/bin/dsh', false],
  ['bash', 'bash -c "node /usr/local/bin/dsh web"', false],
])('%s running %s: %s', (program, command, expected) => expect(isDshCommand(program, command)).toBe(expected))

it('takes a Windows DSH, whose root cannot be seen, to be on any root', () => {
  const found = parseWindowsProcesses(
    '4\tSystem\t\r\n812\tnode.exe\tnode C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js web\r\n',
  )
  expect(found.map((dsh) => [dsh.pid, mayUseRoot(dsh, 'D:\\any')])).toEqual([[812, true]])
})

describe.skipIf(isWindows)('on macOS', () => {
  const command = '  77 node /opt/homebrew/bin/dsh web'
  const isOn = (environment: string, root: string) =>
    mayUseRoot(parseMacProcesses('  77 node', command, command + environment)[0], root)

  it("goes by DSH's own environment", () => {
    expect(isOn(' HOME=/Users/you DSH_HOME=/Users/you/my root TERM=xterm', '/Users/you/my root')).toBe(true)
    expect(isOn(' HOME=/Users/you DSH_HOME=~/other', '/Users/you/.dsh')).toBe(false)
    expect(isOn(' HOME=/Users/you', '/Users/you/.dsh')).toBe(true)
  })

  it('is careful when that cannot be read', () => expect(isOn('', '/anywhere')).toBe(true))
})
