import fs from 'node:fs'
import { join } from 'node:path'
import { put } from '../../fixtures/root-builder.js'
import { backup, type BackupOptions } from '../../src/index.js'
import { editJson, filesIn, folder } from './files.js'
import { twoMachines } from './roots.js'

export const OWN_KEY = 'c0ffee-only-this-home-knows-4711'
export const ENV_VALUE = 'from-the-env-file-0815'
export const OTHER_KEY = `sk-${'0123456789abcdef'.repeat(2)}`

export const SETUP = {
  '.agent-presets/reviewer/preset.yml': 'name: Reviewer\n',
  'AGENTS.md': 'Answer in Chinese.\n',
  'memory.md': 'Likes tea.\n',
  'profiles/web/cordis.patch.yml': '- { id: mine, disabled: true }\n',
  'profiles/web/package.json': '{"dependencies":{"dsh-plugin-notes":"^1.0.0"}}\n',
  'skills/写作/SKILL.md': '# Writing\n',
  'skills/写作/run.sh': 'echo hello\n',
  'storages/notes.json': '{"notes":[]}\n',
}

export const NEVER = {
  '.credentials.yaml': `version: 1\nrecords:\n  deepseek: { payload: { secret: ${OWN_KEY} } }\n`,
  '.env': `SERVICE=${ENV_VALUE}\n`,
  '.anonymous-user-id': 'never-1',
  'storages/schedule.json': '{"never":2}',
  'storages/workspace (conflicted copy).json': 'never-9',
  'storages - 副本/session_projcache/session-1.json': 'never-10',
  'storages.bak/schedule.json': 'never-11',
  'profiles/web/node_modules/a/index.js': 'never-3',
  'dsh-runtimes/node': 'never-4',
  'cache/x': 'never-5',
  'logs/today.log': 'never-6',
  'llm-deepseek/files-v3.json': 'never-7',
  'skills/写作/.git/config': 'never-8',
}

export function putAll(root: string, files: Record<string, string | Buffer>) {
  for (const [path, bytes] of Object.entries(files)) put(join(root, path), bytes)
}

/** The content of each of these paths that exists. */
export function readAll(root: string, paths = Object.keys({ ...SETUP, ...NEVER })) {
  const present = paths.filter((path) => fs.existsSync(join(root, path)))
  return Object.fromEntries(present.map((path) => [path, fs.readFileSync(join(root, path), 'utf8')]))
}

/** Plain files are stored as they are, so a search of the bytes finds them. */
export function holds(fileOrFolder: string, text: string) {
  const paths = fs.statSync(fileOrFolder).isFile() ? [fileOrFolder] : filesIn(fileOrFolder)
  return paths.some((path) => fs.readFileSync(path).includes(text))
}

/** Root A with a set-up and an empty workspace. */
export async function wholeHome(spec = {}) {
  const machines = await twoMachines(spec)
  const { at, A } = machines
  putAll(A, { ...SETUP, ...NEVER })
  fs.chmodSync(join(A, 'skills/写作/run.sh'), 0o755)
  editJson(join(A, 'storages/workspace.json'), ({ global, tables }) => {
    const time = '2027-01-01T00:00:00.000Z'
    const path = folder(at('a', 'not started'))
    tables.workspaces.idle = { path, title: 'Some day', sessionIds: [], createdAt: time, updatedAt: time }
    global.workspaceIds.push('idle')
  })
  const repository = at('repository')
  const night = (options: Partial<BackupOptions> = {}) => backup({ root: A, repository, ...options })
  return { ...machines, repository, night }
}
