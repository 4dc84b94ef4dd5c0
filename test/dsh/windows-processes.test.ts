import { describe, expect, it, vi } from 'vitest'
import { useOfRoot } from '../../src/dsh/runtime/running.js'
import { windowsProcesses } from '../../src/dsh/runtime/windows-processes.js'
import { runProgram } from '../../src/system/run-program.js'

vi.mock('../../src/system/run-program.js')

const DSH = 'node C:\\npm\\node_modules\\@deepseek-ai\\dsh\\lib\\bin.js web'
const [OTHER, ANOTHER, THIRD] = [1, 2, 3].map((step) => process.pid + step)
const task = (program: string, pid: number) => `"${program}","${pid}","Console","1","36,096 K"`

/** The lines that each program prints. One that is not named fails to start. */
function listedBy(lines: { 'powershell.exe'?: string[]; 'tasklist.exe'?: string[] }) {
  vi.mocked(runProgram).mockImplementation(async (program) => {
    if (!lines[program]) throw new Error(`spawn ${program} EPERM`)
    return lines[program].join('\r\n')
  })
  return windowsProcesses()
}

it('takes a DSH, and a Node whose command line is hidden, to be on any root', async () => {
  const found = await listedBy({
    'powershell.exe': [
      '4\tSystem\t',
      `${process.pid}\tnode.exe\tnode C:\\npm\\dsh-pack.cjs undo`,
      `${OTHER}\tnode.exe\t${DSH}`,
      `${ANOTHER}\tnode.exe\t`,
      `${THIRD}\tnode.exe\tnode server.js`,
    ],
  })
  expect(found.map((each) => [each.pid, useOfRoot(each, 'D:\\any')])).toEqual([
    [OTHER, 'possible'],
    [ANOTHER, 'possible'],
  ])
})

it('knows the environment of a DSH that calls the library', async () => {
  const [own] = await listedBy({ 'powershell.exe': [`${process.pid}\tnode.exe\t${DSH}`] })
  expect(own.env).toBe(process.env)
})

describe.each([
  ['is blocked', undefined],
  ['succeeds and lists nothing', []],
])('where PowerShell %s', (_, powerShell) => {
  const byName = (tasks?: string[]) => listedBy({ 'powershell.exe': powerShell, 'tasklist.exe': tasks })

  it('finds DSH by its name, and suspects every Node but this one', async () => {
    const found = await byName([
      task('System', 4),
      task('node.exe', process.pid),
      task('deepseek-harness-sdk-runtime-win-x64.exe', OTHER),
      task('DeepSeek Harness.exe', ANOTHER),
      task('node.exe', THIRD),
    ])
    expect(found.map(({ pid, form }) => [pid, form])).toEqual([
      [OTHER, 'command'],
      [ANOTHER, 'desktop'],
      [THIRD, 'hidden'],
    ])
  })

  it('fails if tasklist gives no list either', async () => {
    await expect(byName()).rejects.toThrow('tasklist.exe')
    await expect(byName(['ERROR: Not found'])).rejects.toThrow('tasklist.exe did not list')
  })
})
