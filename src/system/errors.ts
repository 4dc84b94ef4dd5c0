import { msg, type Text } from '../messages/message.js'
import { type Language, render, renderHint } from '../messages/render.js'
import { describeCall, isSystemError, reasonOfCall } from './system-errors.js'

/** Every error code, with the exit status that it gives. */
const EXIT_STATUS = {
  usage: 2,
  'no-match': 1,
  ambiguous: 1,
  'no-root': 1,
  'sqlite-root': 1,
  'bad-storage': 1,
  'log-changed': 1,
  'output-exists': 1,
  'no-repository': 1,
  'not-a-source': 1,
  'unknown-format': 1,
  'bad-archive': 1,
  'bad-repository': 1,
  'bad-copy': 1,
  'bad-key': 1,
  'too-large': 1,
  unmapped: 1,
  'unsafe-plan': 1,
  'root-changed': 1,
  'bad-journal': 1,
  'nothing-to-undo': 1,
  'work-since': 1,
  'letter-case': 1,
  'old-node': 1,
  'bad-clock': 1,
  'no-rclone': 1,
  remote: 1,
  scheduler: 1,
  'disk-full': 1,
  'file-system': 1,
  internal: 1,
  'dsh-running': 4,
  locked: 4,
  interrupted: 130,
} as const

export type ErrorCode = keyof typeof EXIT_STATUS

/** A job that failed. `message` names the file and the cause; `hint` is the next step, one line each. Both are English. */
export class PackError extends Error {
  override readonly name = 'PackError'
  readonly code: ErrorCode
  readonly hint: string[]
  readonly #text: Text
  readonly #moreHint: Text[]

  /** `moreHint` follows the next steps that the catalogue gives with `text`. */
  constructor(code: ErrorCode, text: Text, moreHint: Text | Text[] = [], options?: ErrorOptions) {
    super(render(text), options)
    this.code = code
    this.#text = text
    this.#moreHint = [moreHint].flat()
    this.hint = this.inLanguage('en').hint
  }

  /** `message` as data, to nest in another message or to store. */
  get text(): Text {
    return this.#text
  }

  addHint(...lines: Text[]): void {
    this.#moreHint.push(...lines)
    this.hint.push(...lines.map((line) => render(line)))
  }

  inLanguage(language: Language): { message: string; hint: string[] } {
    const hint = [...renderHint(this.#text, language), ...this.#moreHint.map((line) => render(line, language))]
    return { message: render(this.#text, language), hint }
  }

  get exitStatus(): number {
    return EXIT_STATUS[this.code]
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | undefined)?.code ?? '')
}

export function messageOf(error: unknown): Text {
  if (error instanceof PackError) return error.text
  if (isSystemError(error)) return describeCall(error)
  return error instanceof Error ? error.message : String(error)
}

/** For a message that already names the file. */
export function reasonOf(error: unknown): Text {
  return isSystemError(error) ? reasonOfCall(error) : messageOf(error)
}

/** Node names no file in the error of a call that takes a descriptor. */
export function withPath(error: unknown, path: Text): unknown {
  if (!isSystemError(error) || error.path !== undefined) return error
  return Object.assign(error, typeof path === 'string' ? { path } : { place: path })
}

/** The result of a call, or undefined if it throws. */
export function attempt<Result>(call: () => Result): Result | undefined {
  try {
    return call()
  } catch {
    return undefined
  }
}

export function toPackError(cause: unknown): PackError {
  if (cause instanceof PackError) return cause
  if (hasCode(cause, 'EPIPE')) return new PackError('file-system', msg('system.pipe-closed'), [], { cause })
  if (!isSystemError(cause)) return new PackError('internal', messageOf(cause), msg('system.report-it'), { cause })

  const fail = (code: ErrorCode, hint: Text): PackError =>
    new PackError(code, msg('system.call-failed', { failure: describeCall(cause) }), hint, { cause })
  if (hasCode(cause, 'ENOSPC', 'EDQUOT')) return fail('disk-full', msg('system.free-space'))
  if (hasCode(cause, 'EACCES', 'EPERM', 'EBUSY', 'EROFS')) return fail('file-system', msg('system.check-permissions'))
  return fail('file-system', msg('system.check-path'))
}

/** Of a job that finished. */
export function exitStatusOf({ problems }: { problems: unknown[] }): number {
  return problems.length > 0 ? 3 : 0
}
