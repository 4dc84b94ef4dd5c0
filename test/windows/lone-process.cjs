// Loaded into every Node of the unit suite. Wine shows no command lines, so each of the suite's Nodes would be taken
// for DSH by the others. This stands in for PowerShell, and lists the process that asks.
const childProcess = require('node:child_process')

const { execFile } = childProcess
childProcess.execFile = Object.defineProperties(
  (program, ...rest) =>
    program === 'powershell.exe'
      ? execFile('cmd.exe', ['/c', 'exit'], () => rest.at(-1)(null, Buffer.from(`${process.pid}\tnode.exe\tnode`)))
      : execFile(program, ...rest),
  Object.getOwnPropertyDescriptors(execFile),
)
require('node:module').syncBuiltinESMExports()
