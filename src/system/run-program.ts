import { PackError } from './errors.js'

/** Runs a program, with no shell, and returns what it printed. A missing program rejects with ENOENT. */
export async function runProgram(program: string, args: string[], input = ''): Promise<string> {
  const { execFile } = await import('node:child_process')
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { windowsHide: true, maxBuffer: Infinity }, (error, stdout, stderr) => {
      if (!error) resolve(stdout)
      else if (typeof error.code === 'string') reject(Object.assign(new Error(error.message), error))
      else reject(new PackError('file-system', `${program} failed: ${stderr.trim() || error.message}`))
    })
    child.stdin?.on('error', () => {}).end(input)
  })
}
