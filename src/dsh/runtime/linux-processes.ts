// What /proc shows of processes. Any read may fail, since a process may have ended or be another user's.
import fs from 'node:fs'
import { attempt } from '../../system/errors.js'
import { listFolder, withFile } from '../../system/read.js'
import { SESSION_LOCK } from '../layout.js'
import type { Candidate, Handles } from './candidate.js'
import { dshFormOf } from './process-names.js'

const MINOR_NUMBERS = 2 ** 20

function readProc(path: string): string {
  return attempt(() => fs.readFileSync(`/proc/${path}`, 'utf8')) ?? ''
}

function handlesOf(pid: string): Handles {
  const handles: Handles = { watches: [], locks: [] }
  for (const fd of attempt(() => fs.readdirSync(`/proc/${pid}/fd`)) ?? []) {
    const link = `/proc/${pid}/fd/${fd}`
    const path = attempt(() => fs.readlinkSync(link)) ?? ''
    if (path === 'anon_inode:inotify') {
      const watches = readProc(`${pid}/fdinfo/${fd}`).matchAll(/^inotify \S+ ino:(\w+) sdev:(\w+)/gm)
      for (const [, inode, device] of watches)
        handles.watches.push({ device: Number(`0x${device}`), inode: BigInt(`0x${inode}`) })
    } else if (path.endsWith(`/${SESSION_LOCK}`) && /^lock:/m.test(readProc(`${pid}/fdinfo/${fd}`)))
      handles.locks.push({ path, link })
  }
  return handles
}

function environmentOf(pid: string): NodeJS.ProcessEnv | undefined {
  const pairs = [...readProc(`${pid}/environ`).matchAll(/([^\0=]+)=([^\0]*)/g)]
  return pairs.length > 0 ? Object.fromEntries(pairs.map(([, name = '', value]) => [name, value])) : undefined
}

/** Those that have DSH's name, watch anything, or hold a session's lock. */
export function linuxProcesses(): Candidate[] {
  const candidates: Candidate[] = []
  for (const { name: pid } of listFolder('/proc')) {
    if (!/^\d+$/.test(pid)) continue
    const words = readProc(`${pid}/cmdline`).split('\0')
    const command = words.join(' ').trim()
    const form = dshFormOf(words[0] ?? '', command)
    const handles = handlesOf(pid)
    if (form) {
      const uid = attempt(() => fs.statSync(`/proc/${pid}`).uid)
      const hasEnded = uid === undefined || readProc(`${pid}/cmdline`) === ''
      if (!hasEnded) candidates.push({ pid: Number(pid), command, form, handles, uid, env: environmentOf(pid) })
    } else if (handles.watches.length > 0 || handles.locks.length > 0)
      candidates.push({ pid: Number(pid), command, handles })
  }
  return candidates
}

/** The device of a folder as a watch names it. On btrfs and overlayfs, `stat` gives another. */
function watchedDeviceOf(folder: string): number | undefined {
  const info = withFile(folder, (fd) => readProc(`self/fdinfo/${fd}`))
  const mount = /^mnt_id:\s*(\d+)/m.exec(info)?.[1]
  const numbers = new RegExp(`^${mount} \\d+ (\\d+):(\\d+) `, 'm').exec(readProc('self/mountinfo'))
  return numbers ? Number(numbers[1]) * MINOR_NUMBERS + Number(numbers[2]) : undefined
}

export function watchesFolder({ watches }: Handles, folder: string): boolean {
  const inode = attempt(() => fs.statSync(folder, { bigint: true }).ino)
  const alike = watches.filter((watch) => watch.inode === inode)
  if (alike.length === 0) return false
  const device = watchedDeviceOf(folder)
  return device === undefined || alike.some((watch) => watch.device === device)
}
