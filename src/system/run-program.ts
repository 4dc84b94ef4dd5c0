import { msg } from '../messages/message.js'
import { PackError } from './errors.js'

export interface ProgramOptions {
  input?: string
  /** Of what the program prints, as TextDecoder names it. */
  encoding?: string
  /** Added to this process's environment. */
  env?: NodeJS.ProcessEnv
}

/** Runs a program, with no shell, and returns what it printed. A missing program rejects with ENOENT. */
export async function runProgram(
  program: string,
  args: string[],
  { input = '', encoding = 'utf-8', env }: ProgramOptions = {},
): Promise<string> {
  const { execFile } = await import('node:child_process')
  const decoder = new TextDecoder(encoding)
  const options = {
    windowsHide: true,
    maxBuffer: Infinity,
    encoding: 'buffer',
    env: { ...process.env, ...env },
  } as const
  try {
    return await new Promise((resolve, reject) => {
      const child = execFile(program, args, options, (error, stdout, stderr) => {
        if (!error) resolve(decoder.decode(stdout))
        else if (typeof error.code === 'string') reject(Object.assign(new Error(error.message), error))
        else
          reject(
            new PackError(
              'file-system',
              msg('system.program-failed', { program, output: decoder.decode(stderr).trim() || error.message }),
            ),
          )
      })
      child.stdin?.on('error', () => {}).end(input)
    })
  } catch (error) {
    // Node names the program in only some of its failures to start one.
    throw Object.assign(error as Error, { path: program })
  }
}
