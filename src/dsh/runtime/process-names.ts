// Tells DSH from other programs by its command line.

/** A desktop app chooses its own home, so its environment does not tell which one it uses. */
export type DshForm = 'command' | 'desktop'

/** `node`, `node.exe`, `nodejs`, `node22`, and their rivals. */
const RUNTIME = /(?:^|[\\/])(?:node(?:js|\d*)|bun|deno)(?:\.exe)?$/i

/** `dsh`, and the one file of the Python wheel, whose name ends in its system and processor. */
const COMMAND = /(?:^|[\\/])(?:dsh(?:\.exe)?(?: (?!desktop)|$)|deepseek-harness-sdk-runtime-\w+-\w+(?:\.exe)?$)/i

const DESKTOP_APP = /(?:^|[\\/])(?:deepseek[ -]?harness(?:[ -]desktop)?|dsh[ -]desktop)(?:\.exe)?$/i

/** What a runtime is given to run. */
const DSH_SCRIPTS = [
  // The link that npm installs.
  /[\\/]\.?bin[\\/]dsh"?(?: |$)/,
  // A launcher under any other folder.
  /[\\/]dsh(?:\.[cm]?js)?"? (?:web|--profile)\b/,
  // The package, as npm or pnpm lays it out.
  /@deepseek-ai[\\/+]dsh[\\/@]/,
  // A checkout of DSH's source.
  /\bapps[\\/]cli[\\/](?:src[\\/]bin\.ts|lib[\\/]bin\.js)"? (?:.* )?(?:web|--profile)\b/,
]

const OWN_SCRIPT = /[\\/]dsh-pack(?:\.cjs)?"?(?: |$)/

export function isRuntime(program: string): boolean {
  return RUNTIME.test(program)
}

/** `program` is the executable alone, so that a shell or an editor that only mentions DSH does not count. */
export function dshFormOf(program: string, command: string): DshForm | undefined {
  // What follows dsh-pack's own script is the user's paths, which may name DSH.
  const [start = '', ownArguments] = command.split(OWN_SCRIPT)
  const runsDshScript = DSH_SCRIPTS.some((script) => script.test(start))
  if (isRuntime(program)) return runsDshScript ? 'command' : undefined

  const isElectronHelper = command.includes(' --type=')
  const runsDshPack = ownArguments !== undefined
  if (isElectronHelper || runsDshPack) return undefined
  if (DESKTOP_APP.test(program)) return 'desktop'
  return COMMAND.test(program) ? 'command' : undefined
}
