// Lists the processes that look like DSH, on each system.
import fs from 'node:fs'
import { attempt } from '../system/errors.js'
import { listFolder } from '../system/read.js'
import { runProgram } from '../system/run-program.js'

export interface DshProcess {
  pid: number
  command: string
  /** Absent where the system does not show it. */
  env?: NodeJS.ProcessEnv
  /** The inodes that it watches, in hex; Linux only. */
  watches?: Set<string>
}

const RUNTIME = /(?:^|[\\/])(?:node(?:js|\d*)|bun|deno)(?:\.exe)?$/i
const DSH_PROGRAM = /(?:^|[\\/])(?:dsh(?:\.exe)?(?: |$)|deepseek[ -]harness(?:\.exe)?$)/i
const DSH_SCRIPT =
  /[\\/](?:\.?bin[\\/]dsh"?(?: |$)|dsh(?:\.[cm]?js)?"? (?:web|--profile)\b)|@deepseek-ai[\\/+]dsh[\\/@]/

/** `program` is the executable alone, so that a shell or an editor that only mentions DSH does not count. */
export function isDshCommand(program: string, command: string): boolean {
  const isElectronHelper = command.includes(' --type=')
  return RUNTIME.test(program) ? DSH_SCRIPT.test(command) : DSH_PROGRAM.test(program) && !isElectronHelper
}

function linuxProcesses(): DshProcess[] {
  // A process may have ended, or be another user's.
  const read = (path: string): string | undefined => attempt(() => fs.readFileSync(`/proc/${path}`, 'utf8'))
  return listFolder('/proc').flatMap(({ name: pid }) => {
    const argv = (/^\d+$/.test(pid) && read(`${pid}/cmdline`)?.split('\0')) || ['']
    const command = argv.join(' ').trim()
    if (!isDshCommand(argv[0]!, command)) return []
    const variables = read(`${pid}/environ`)
      ?.split('\0')
      .map((pair) => pair.split(/=(.*)/s, 2) as [string, string])
    const descriptors = attempt(() => fs.readdirSync(`/proc/${pid}/fdinfo`)) ?? []
    const watches = descriptors.flatMap((fd) => read(`${pid}/fdinfo/${fd}`)?.match(/(?<=^inotify .*ino:)\w+/gm) ?? [])
    return [{ pid: Number(pid), command, env: variables && Object.fromEntries(variables), watches: new Set(watches) }]
  })
}

/** Takes the output of `ps` with `comm`, with `command`, and with `command` and the environment. */
export function parseMacProcesses(programs: string, commands: string, environments: string): DshProcess[] {
  const byPid = (text: string): Map<string, string> =>
    new Map([...text.matchAll(/^ *(\d+) (.*)$/gm)].map(([, pid, rest]) => [pid!, rest!]))
  const [programOf, environmentOf] = [byPid(programs), byPid(environments)]
  return [...byPid(commands)].flatMap(([pid, command]) => {
    if (!isDshCommand(programOf.get(pid) ?? '', command)) return []
    const pairs =
      environmentOf
        .get(pid)
        ?.slice(command.length)
        .matchAll(/ (\w+)=(.*?)(?= \w+=|$)/g) ?? []
    const env = Object.fromEntries([...pairs].map(([, key, value]) => [key!, value]))
    return [{ pid: Number(pid), command, env: env.HOME ? env : undefined }]
  })
}

/** Takes lines of pid, name and command line, separated by tabs. */
export function parseWindowsProcesses(listing: string): DshProcess[] {
  return listing.split(/\r?\n/).flatMap((line) => {
    const [pid, program = '', command = ''] = line.split('\t')
    return isDshCommand(program, command) ? [{ pid: Number(pid), command }] : []
  })
}

const WINDOWS_QUERY =
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8; Get-CimInstance Win32_Process | ' +
  'ForEach-Object { ($_.ProcessId, $_.Name, $_.CommandLine) -join [char]9 }'

export async function dshProcesses(): Promise<DshProcess[]> {
  if (process.platform === 'linux') return linuxProcesses()
  if (process.platform === 'win32')
    return parseWindowsProcesses(
      await runProgram('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', WINDOWS_QUERY]),
    )
  const ps = (flags: string, column: string): Promise<string> =>
    runProgram('/bin/ps', [flags, '-o', 'pid=', '-o', `${column}=`])
  return parseMacProcesses(await ps('-axww', 'comm'), await ps('-axww', 'command'), await ps('-axwwE', 'command'))
}
