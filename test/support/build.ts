import { execFileSync } from 'node:child_process'

/** Tests of the command line run the bundle that users get. */
export default function setup() {
  execFileSync(process.execPath, ['build.js'], { stdio: 'inherit' })
}
