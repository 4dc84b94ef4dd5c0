// A session opens without its agent preset, but does not resume.
import { join } from 'node:path'
import * as z from 'zod/mini'
import { msg, type Text } from '../messages/message.js'
import { attempt } from '../system/errors.js'
import { parseJson } from '../system/json.js'
import { listIfReadable, readWhole, statOf } from '../system/read.js'
import type { DshVersion } from './dsh-version.js'
import { dshOfHome } from './home-version.js'
import { inRoot } from './layout.js'
import type { Log } from './log/log.js'
import type { Root } from './root.js'

/** 0.2 renames `code` to `ptc` as it migrates a log. */
const BUILT_IN = new Set(['standard', 'minimal', 'cordis', 'code', 'ptc'])
const PATCH = 'cordis.patch.yml'

const packageSchema = z.object({
  dependencies: z.optional(z.record(z.string(), z.unknown())),
  dsh: z.optional(z.object({ bundle: z.optional(z.object({ patch: z.union([z.string(), z.array(z.string())]) })) })),
})

/** As far as it is known without decoding. */
export function presetOf({ header, knownFacts }: Log): string | undefined {
  const preset = knownFacts?.agentPreset ?? header.agentPreset
  return typeof preset === 'string' ? preset : undefined
}

function packageIn(folder: string): z.infer<typeof packageSchema> {
  return attempt(() => parseJson(packageSchema, readWhole(join(folder, 'package.json'))).value) ?? {}
}

/** The home's own, each profile's, and those of the plugins that a profile has installed. */
function patchFilesOf(root: string): string[] {
  const files = [inRoot(root, PATCH)]
  for (const { name } of listIfReadable(inRoot(root, 'profiles'))) {
    const profile = inRoot(root, `profiles/${name}`)
    files.push(join(profile, PATCH))
    for (const plugin of Object.keys(packageIn(profile).dependencies ?? {})) {
      const folder = join(profile, 'node_modules', plugin)
      const patches = [packageIn(folder).dsh?.bundle?.patch ?? []].flat()
      files.push(...patches.map((patch) => join(folder, patch)))
    }
  }
  return files
}

/** Every id in the patches that declare a preset. They are searched as text, since a patch may hold code. */
function declaredIn(root: string, arriving: string[]): Set<string> {
  const texts = patchFilesOf(root).map((file) => attempt(() => readWhole(file).toString()) ?? '')
  const declaring = [...texts, ...arriving].filter((text) => text.includes('dsh-agent-preset')).join('\n')
  return new Set([...declaring.matchAll(/\bid['"]?: *['"]?([\w-]+)/g)].map(([, id = '']) => id))
}

/** The set-up that a restore is about to write. */
export interface ArrivingSetup {
  paths: string[]
  /** The texts of its patch files. */
  patches: string[]
}

/** The presets of one home. 0.1 keeps each in a folder; 0.2 reads none of those, and takes them from patches. */
export class Presets {
  readonly #root: Root
  readonly #arriving: ArrivingSetup
  #dsh: DshVersion | undefined
  #declared: Set<string> | undefined

  constructor(root: Root, arriving: ArrivingSetup = { paths: [], patches: [] }) {
    this.#arriving = arriving
    this.#root = root
  }

  has(preset: string): boolean {
    if (BUILT_IN.has(preset)) return true
    if (this.#version === '0.1') return this.#hasFolder(preset)
    this.#declared ??= declaredIn(this.#root.path, this.#arriving.patches)
    return this.#declared.has(preset)
  }

  lackOf(preset: string, sessions: Text[]): Text {
    return msg('dsh.no-preset', { preset, sessions })
  }

  wayOut(preset: string): Text {
    if (this.#version === '0.1') return msg('dsh.copy-preset', { preset })
    return msg(this.#hasFolder(preset) ? 'dsh.convert-preset' : 'dsh.install-preset', { preset })
  }

  get #version(): DshVersion {
    this.#dsh ??= dshOfHome(this.#root)
    return this.#dsh
  }

  #hasFolder(preset: string): boolean {
    const folder = `.agent-presets/${preset}`
    if (this.#arriving.paths.some((path) => path.startsWith(`${folder}/`))) return true
    return !!attempt(() => statOf(inRoot(this.#root.path, folder)))
  }
}
