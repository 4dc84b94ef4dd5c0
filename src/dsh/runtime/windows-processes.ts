// What Windows shows of processes: command lines through PowerShell or, where that is blocked, names through tasklist.
import { msg } from '../../messages/message.js'
import { PackError } from '../../system/errors.js'
import { runProgram } from '../../system/run-program.js'
import type { Candidate } from './candidate.js'
import { dshFormOf, isRuntime } from './process-names.js'

interface Row {
  pid: number
  program: string
  /** Empty where it is not shown, as for an elevated process. */
  command: string
}

const QUERY =
  '[Console]::OutputEncoding = [Text.Encoding]::UTF8; Get-CimInstance Win32_Process | ' +
  'ForEach-Object { ($_.ProcessId, $_.Name, $_.CommandLine) -join [char]9 }'

/** A program may succeed and list nothing. Only a list that has this process in it shows that DSH is absent. */
function checked(rows: Row[], program: string): Row[] {
  if (rows.some(({ pid }) => pid === process.pid)) return rows
  throw new PackError('dsh-running', msg('dsh.no-process-list', { program }))
}

async function rowsFromPowerShell(): Promise<Row[]> {
  const listing = await runProgram('powershell.exe', ['-NoProfile', '-NonInteractive', '-Command', QUERY])
  const rows = listing.split(/\r?\n/).map((line) => {
    const [pid, program = '', command = ''] = line.split('\t')
    return { pid: Number(pid), program, command }
  })
  return checked(rows, 'powershell.exe')
}

async function rowsFromTasklist(): Promise<Row[]> {
  // DSH's names are ASCII, which any code page keeps, and UTF-16 too but for its zeros.
  const listing = await runProgram('tasklist.exe', ['/fo', 'csv', '/nh'], { encoding: 'latin1' })
  const lines = [...listing.replaceAll('\0', '').matchAll(/"([^"\n]+)","(\d+)",.*/g)]
  const rows = lines.map(([, program = '', id]) => {
    const pid = Number(id)
    return { pid, program, command: pid === process.pid ? process.argv.join(' ') : '' }
  })
  return checked(rows, 'tasklist.exe')
}

export async function windowsProcesses(): Promise<Candidate[]> {
  const rows = await rowsFromPowerShell().catch(rowsFromTasklist)
  return rows.flatMap(({ pid, program, command }): Candidate[] => {
    const form = command === '' && isRuntime(program) ? 'hidden' : dshFormOf(program, command)
    if (!form) return []
    return [{ pid, command: command || program, form, env: pid === process.pid ? process.env : undefined }]
  })
}
