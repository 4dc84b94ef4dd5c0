// Tells which project a folder holds, in a way that is the same on every machine. Git itself may not be installed.
import { dirname, join, relative, resolve } from 'node:path'
import { attempt } from '../../system/errors.js'
import { styleOf } from '../../system/paths.js'
import { readWhole, statOf } from '../../system/read.js'
import type { Mapping } from '../restore/path-map.js'

const REMOTE_SECTION = /^\s*\[remote\s+"([^"]*)"\]([^]*?)(?=^\s*\[|(?![^]))/gim
const URL_LINE = /^\s*url\s*=\s*"?([^"\r\n]*)/im

function textAt(path: string): string | undefined {
  return attempt(() => readWhole(path).toString().trim())
}

/** In a worktree or a submodule, `.git` is a file that names the real folder. */
function configOf(top: string): string | undefined {
  const dotGit = join(top, '.git')
  const gitFolder = resolve(top, textAt(dotGit)?.replace(/^gitdir:\s*/, '') ?? dotGit)
  return textAt(join(resolve(gitFolder, textAt(join(gitFolder, 'commondir')) ?? '.'), 'config'))
}

/** `host/path`, for HTTPS and SSH alike, without user, password, port or query. Undefined for a local path. */
export function plainRemote(url: string): string | undefined {
  const [, scheme, rest = ''] = /^(?:([a-z][\w+.-]*):\/\/)?(.*)$/i.exec(url.trim()) ?? []
  const place = rest.slice(rest.lastIndexOf('@') + 1).replace(/[?#].*/, '')
  const pattern = scheme === undefined ? /^([\w.-]{2,}):\/?([^:].*)$/ : /^([\w.-]+)(?::\d+)?\/(.+)$/
  const [, host, path] = pattern.exec(place) ?? []
  return host && path && `${host}/${path.replace(/(?:\.git)?\/*$/, '')}`.toLowerCase()
}

/** That of `origin`, or else the first. For a folder inside a repository, `#` and its path there follow. */
export function gitRemoteOf(folder: string): string | undefined {
  let top = folder
  while (!attempt(() => statOf(join(top, '.git')))) {
    if (dirname(top) === top) return undefined
    top = dirname(top)
  }
  const sections = [...(configOf(top) ?? '').matchAll(REMOTE_SECTION)]
  const section = sections.find(([, name]) => name === 'origin') ?? sections[0]
  const remote = plainRemote(URL_LINE.exec(section?.[2] ?? '')?.[1] ?? '')
  const inner = relative(top, folder).replaceAll('\\', '/')
  return remote && (inner === '' ? remote : `${remote}#${inner}`)
}

/** Both maps give remotes by path. Of several clones here, only one of the same name counts. */
export function sameProjects(there: Map<string, string>, here: Map<string, string>): Mapping[] {
  const nameOf = (path: string): string => styleOf(path).basename(path).toLowerCase()
  return [...there].flatMap(([from, remote]) => {
    const clones = [...here.keys()].filter((path) => here.get(path) === remote)
    const [to, ...others] = clones.length > 1 ? clones.filter((path) => nameOf(path) === nameOf(from)) : clones
    return to !== undefined && others.length === 0 ? [{ from, to }] : []
  })
}
