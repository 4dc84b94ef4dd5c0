import { watchFileOperations } from './file-operations.js'

export const FAULTS = ['crash', 'ENOSPC', 'EPERM'] as const
const NEEDS_SPACE = ['openSync', 'writevSync', 'writeFileSync', 'mkdirSync', 'linkSync']

/**
 * Runs a job whose nth change to the disk fails. After a crash no later change happens either; a disk that is full
 * stays full; EPERM strikes once.
 */
export async function withFault(fault: (typeof FAULTS)[number], nth: number, job: () => Promise<unknown>) {
  let count = 0
  const stop = watchFileOperations((name: string) => {
    const persists = fault === 'crash' || (fault === 'ENOSPC' && NEEDS_SPACE.includes(name))
    if (++count === nth || (count > nth && persists))
      throw Object.assign(new Error(`${fault}: ${name} was made to fail`), {
        code: fault === 'crash' ? 'EIO' : fault,
        syscall: name,
      })
  })
  try {
    const error = await job().then(
      () => undefined,
      (cause) => cause,
    )
    return { error, struck: count >= nth }
  } finally {
    stop()
  }
}

/** Runs a job that crashes at the first change to the disk that `isLast` accepts. */
export async function crashAt(isLast: (name: string, args: unknown[]) => boolean, job: () => Promise<unknown>) {
  let hasCrashed = false
  const stop = watchFileOperations((name: string, args: unknown[]) => {
    if ((hasCrashed ||= isLast(name, args))) throw Object.assign(new Error('crashed'), { code: 'EIO', syscall: name })
  })
  await job().catch(() => {})
  stop()
  if (!hasCrashed) throw new Error('the job never reached the crash')
}
