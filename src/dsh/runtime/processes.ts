// Lists the processes that may be DSH, on each system.
import { runProgram } from '../../system/run-program.js'
import type { Candidate } from './candidate.js'
import { linuxProcesses } from './linux-processes.js'
import { dshFormOf } from './process-names.js'
import { windowsProcesses } from './windows-processes.js'

/** Takes the output of `ps` with `comm`, with `command`, and with `command` and the environment. */
export function parseMacProcesses(programs: string, commands: string, environments: string): Candidate[] {
  const programOf = textByPid(programs)
  const environmentOf = textByPid(environments)
  return [...textByPid(commands)].flatMap(([pid, command]) => {
    const form = dshFormOf(programOf.get(pid) ?? '', command)
    if (!form) return []
    const variables = environmentOf.get(pid)?.slice(command.length) ?? ''
    const pairs = [...variables.matchAll(/ (\w+)=(.*?)(?= \w+=|$)/g)]
    const env = Object.fromEntries(pairs.map(([, name = '', value]) => [name, value]))
    return [{ pid, command, form, env: env.HOME ? env : undefined }]
  })
}

function textByPid(listing: string): Map<number, string> {
  return new Map([...listing.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, text = '']) => [Number(pid), text]))
}

/** This process is among them, since DSH may be calling the library. */
export async function candidateProcesses(): Promise<Candidate[]> {
  if (process.platform === 'linux') return linuxProcesses()
  if (process.platform === 'win32') return windowsProcesses()
  const ps = (flags: string, column: string): Promise<string> =>
    runProgram('/bin/ps', [flags, '-o', 'pid=', '-o', `${column}=`])
  return parseMacProcesses(await ps('-axww', 'comm'), await ps('-axww', 'command'), await ps('-axwwE', 'command'))
}
