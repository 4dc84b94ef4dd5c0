import { msg, type Text } from '../messages/message.js'

export function formatBytes(bytes: number): string {
  const power = Math.min(4, Math.floor(Math.log10(Math.max(1, bytes)) / 3))
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${['B', 'kB', 'MB', 'GB', 'TB'][power]}`
}

function isPlainWord(text: string): boolean {
  return /^[\p{L}\p{N}_./:=-]+$/u.test(text)
}

/** One argument of a command that we print for the user to paste: into PowerShell on Windows, else a POSIX shell. */
export function shellWord(text: string, platform = process.platform): string {
  // The second pattern takes a while to compile.
  if (/^[\w./:=-]+$/.test(text) || isPlainWord(text)) return text
  if (platform !== 'win32') return `'${text.replaceAll("'", "'\\''")}'`
  // cmd.exe takes double quotes too, so they are used wherever neither shell expands anything inside them.
  return /[$`"%!“”„]|\\$/.test(text) ? `'${text.replace(/['‘’‚‛]/g, '$&$&')}'` : `"${text}"`
}

export function formatDuration(milliseconds: number): Text {
  const seconds = Math.max(0, Math.ceil(milliseconds / 1000))
  if (seconds < 90) return msg('common.seconds', { count: seconds })
  if (seconds < 90 * 60) return msg('common.minutes', { count: Math.round(seconds / 60) })
  return seconds < 48 * 3600
    ? msg('common.hours', { count: Math.round(seconds / 3600) })
    : msg('common.days', { count: Math.round(seconds / 86400) })
}

/** One UTF-16 unit as JSON escapes it. */
export function escapeUnit(unit: string): string {
  return `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
}
