// Preloaded into the command line by cliSignalledAt.
import { watchFileOperations } from './file-operations.js'

let count = 0
watchFileOperations(() => {
  if (++count === Number(process.env.SIGNAL_AT)) process.kill(process.pid, process.env.SIGNAL)
})
