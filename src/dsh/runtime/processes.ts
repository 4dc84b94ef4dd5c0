// Lists the processes that may be DSH, on each system.
import { runProgram } from '../../system/run-program.js'
import type { Candidate } from './candidate.js'
import { linuxProcesses } from './linux-processes.js'
import { dshFormOf, isRuntime } from './process-names.js'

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

/** Takes lines of pid, name and command line, separated by tabs. That of an elevated process is empty. */
export function parseWindowsProcesses(listing: string): Candidate[] {
  return listing.split(/\r?\n/).flatMap((line): Candidate[] => {
    const [id, program = '', command = ''] = line.split('\t')
    const pid = Number(id)
    const form = command === '' && isRuntime(program) ? 'hidden' : dshFormOf(program, command)
    if (!form) return []
    return [{ pid, command: command || program, form, env: pid === process.pid ? process.env : undefined }]
  })
}

const WINDOWS_QUERY =
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8; Get-CimInstance Win32_Process | ' +
  'ForEach-Object { ($_.ProcessId, $_.Name, $_.CommandLine) -join [char]9 }'

/** This process is among them, since DSH may be calling the library. */
export async function candidateProcesses(): Promise<Candidate[]> {
  if (process.platform === 'linux') return linuxProcesses()
  if (process.platform === 'win32')
    return parseWindowsProcesses(
      await runProgram('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_QUERY]),
    )
  const ps = (flags: string, column: string): Promise<string> =>
    runProgram('/bin/ps', [flags, '-o', 'pid=', '-o', `${column}=`])
  return parseMacProcesses(await ps('-axww', 'comm'), await ps('-axww', 'command'), await ps('-axwwE', 'command'))
}
