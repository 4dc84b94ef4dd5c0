// Which files of a DSH folder are the user's set-up. Plugins add their own, so it goes by a list of what is not.
import { attempt } from '../system/errors.js'
import { type FileStats, statOf } from '../system/read.js'
import { inRoot, isPassingFile } from './layout.js'

export const CREDENTIAL_FILES = ['.credentials.yaml', '.env']
export const MAX_SETUP_FILE_BYTES = 16 * 1024 * 1024

/** Why a path is no set-up. `sessions` covers all that we carry in another way, and our own history. */
export type NotSetup = 'credentials' | 'sessions' | 'device' | 'rebuilt'

/** Copies count too: `.credentials.yaml.bak`, `.env.local`, an editor's `.env~`. A template holds no value. */
const CREDENTIALS = /(?:^|\/)(?:\.*#?\.credentials\b|\.*#?\.env\b(?!\.(?:example|sample|template)$))/
const SESSIONS = /^(?:sessions|attachments|\.dsh-pack)(?:\/|$)|^storages$/
const DEVICE = /^\.anonymous-user-id(?:[./]|$)/
/** A storage's name. Copies count too: `storages.bak/workspace.json`, `storages/workspace (conflicted copy).json`. */
const STORAGE = /^(?!skills\/)(?:[^/]+\/)?storages\b[^/]*\/(\w+)/
const SESSION_STORAGES = ['workspace', 'session_projcache']
const REBUILT_AT_TOP = /^(?:dsh-runtimes|cache|logs|llm-deepseek\/files-v\d+\.json)(?:\/|$)/
const REBUILT_ANYWHERE = /(?:^|\/)(?:node_modules|\.pnpm-store|\.venv|__pycache__|\.git|\.ds_store|thumbs\.db)(?:\/|$)/
const OWN_AT_TOP =
  /^(?:(?:skills|\.agent-presets)(?:\/|$)|agents\.md$|settings\.yaml(?:\.imported)?$|cordis\.patch\.yml$)/
const OWN_IN_PROFILE =
  /^profiles\/[^/]+\/(?:cordis(?:\.patch)?\.yml|(?:package|compatibility)\.json|pnpm-[^/]+|patches\/.+)$/

/** One spelling for all that some disk takes for the same path: by letter case, invisible marks or a trailing dot. */
export function foldPath(path: string): string {
  const visible = path.normalize('NFKC').replace(/\p{Cf}/gu, '')
  return visible
    .toUpperCase()
    .toLowerCase()
    .replace(/(?<=[^./ ])[. ]+(?=\/|$)/g, '')
}

export function isCredentialPath(path: string): boolean {
  return CREDENTIALS.test(foldPath(path))
}

/** To know the credential files under other names: those of links to them, and of hard links. */
export function credentialStatsOf(root: string): FileStats[] {
  return CREDENTIAL_FILES.flatMap((name) => attempt(() => statOf(inRoot(root, name))) ?? [])
}

/** Undefined for set-up. `path` is a file or a folder within a DSH folder. */
export function whyNotSetup(path: string): NotSetup | undefined {
  const folded = foldPath(path)
  const storage = STORAGE.exec(folded)?.[1] ?? ''
  if (CREDENTIALS.test(folded)) return 'credentials'
  if (SESSIONS.test(folded) || SESSION_STORAGES.includes(storage)) return 'sessions'
  if (DEVICE.test(folded) || storage === 'schedule') return 'device'
  if (REBUILT_AT_TOP.test(folded) || isInstalled(folded)) return 'rebuilt'
  return folded.split('/').some(isPassingFile) ? 'rebuilt' : undefined
}

/** Set-up that is none of DSH's own files. A plugin may keep anything there, about any session. */
export function isPluginData(path: string): boolean {
  const folded = foldPath(path)
  return !OWN_AT_TOP.test(folded) && !OWN_IN_PROFILE.test(folded)
}

/** Packages and version control, wherever they lie. They are large, and hold nothing that we read. */
export function isInstalled(path: string): boolean {
  return REBUILT_ANYWHERE.test(path.toLowerCase())
}

export function isPatchFile(path: string): boolean {
  return /^(?:profiles\/[^/]+\/)?cordis\.patch\.yml$/.test(foldPath(path))
}

/** Whether a patch file sets DSH to write plain logs. */
export function turnsCompressionOff(patch: string): boolean {
  return /^[^#\n]*\bcompression: *['"]?none\b/m.test(patch)
}

/** The profile whose plugins this file lists. */
export function profileListedIn(path: string): string | undefined {
  return /^profiles\/([^/]+)\/package\.json$/.exec(path)?.[1]
}
