// A case is one recorded session, under an id of its own, with one thing altered.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { dirname, join, relative } from 'node:path'
import { makeFrame } from '../../../src/frames/encode.js'
import { Random } from '../../model/random.js'
import { filesIn, readJson } from '../../support/files.js'
import { textOf } from '../../support/roots.js'
import { alterKey, SPELLINGS } from './alter-json.js'

export interface Case {
  id: string
  /** What was altered. */
  name: string
  isSubagent: boolean
  /** The ids of the images in its messages. */
  images: string[]
  /** Whether it could stop DSH for the other cases too. */
  needsOwnRoot: boolean
  /** By path within the root. */
  files: Map<string, Buffer>
}

/** A recorded session while it is being altered. */
interface Draft {
  header
  events
  files: Map<string, Buffer>
  spell: (value) => string
  needsOwnRoot: boolean
}

export interface Recording {
  root: string
  logs: { path: string; id: string; text: string }[]
}

export const sha256 = (bytes: Buffer | string) => createHash('sha256').update(bytes).digest('hex')
const pathsIn = (root: string) => filesIn(root).map((path) => relative(root, path))
const imagePath = (hash: string) => `attachments/v1/objects/${hash.slice(0, 2)}/${hash}`

/** The order of the logs does not depend on their random ids. */
export async function readRecording(root: string): Promise<Recording> {
  const logs = []
  for (const path of pathsIn(root).filter((each) => each.endsWith('.jsonl.zstd'))) {
    const text = String(await textOf(join(root, path)))
    logs.push({ path, text, ...JSON.parse(text.slice(0, text.indexOf('\n'))) })
  }
  return { root, logs: logs.sort((a, b) => a.createdAt - b.createdAt) }
}

function pickEvent(random: Random, { events }: Draft) {
  const type = random.pick([...new Set(events.map((event) => event.type))])
  return random.pick(events.filter((event) => event.type === type))
}

function imageRefsIn(value, found = []) {
  if (value?.attachmentId && value.mediaType) found.push(value)
  else if (typeof value === 'object' && value !== null)
    for (const each of Object.values(value)) imageRefsIn(each, found)
  return found
}

function alterEvent(random: Random, draft: Draft) {
  const event = pickEvent(random, draft)
  return `${event.type}: ${alterKey(random, event)}`
}

function renameEvent(random: Random, draft: Draft) {
  const event = pickEvent(random, draft)
  const { type } = event
  event.type = 'myplugin/status'
  if (random.chance(0.5)) event.ignorable = true
  return `${type}: rename${event.ignorable ? ', ignorable' : ''}`
}

function respell(random: Random, draft: Draft) {
  const spelling = random.pick(Object.keys(SPELLINGS))
  draft.spell = SPELLINGS[spelling]
  return `respell: ${spelling}`
}

function alterHeader(random: Random, draft: Draft) {
  const change = alterKey(random, draft.header)
  draft.needsOwnRoot = /^\w+ (id|cwd|version)\b/.test(change)
  return `header: ${change}`
}

/** The case gets an image of its own: the recorded one, with some bytes after its end. */
function alterImage(random: Random, { events, files }: Draft, { root }: Recording) {
  const refs = imageRefsIn(events)
  const recorded = fs.readFileSync(join(root, imagePath(refs[0].attachmentId.replace('sha256:', ''))))
  const image = Buffer.concat([recorded, Buffer.from(random.hex())])
  for (const ref of refs) Object.assign(ref, { attachmentId: `sha256:${sha256(image)}`, bytes: image.length })
  const how = random.pick(['missing', 'other bytes', 'mediaType', 'width', 'height', 'bytes', 'key', 'key', 'key'])
  if (how !== 'missing') files.set(imagePath(sha256(image)), how === 'other bytes' ? recorded : image)
  if (how === 'key') return `image reference: ${alterKey(random, random.pick(refs))}`
  if (how in refs[0]) for (const ref of refs) ref[how] = how === 'mediaType' ? 'image/jpeg' : ref[how] + 1
  return `image: ${how}`
}

function alterStorage(random: Random, draft: Draft, { root }: Recording, recordedId: string) {
  const isRelevant = (path: string) => !path.includes('/sessions/') || path.includes(recordedId)
  const paths = pathsIn(root).filter((path) => path.startsWith('storages/') && isRelevant(path))
  const renamed = (text: string) => text.replaceAll(recordedId, draft.header.id)
  const altered = random.pick(paths)
  let change = ''
  for (const path of paths) {
    const storage = JSON.parse(renamed(JSON.stringify(readJson(join(root, path)))))
    if (path === altered) change = alterKey(random, storage)
    draft.files.set(renamed(path), Buffer.from(JSON.stringify(storage)))
  }
  draft.needsOwnRoot = true
  return `${altered.replace(recordedId, 'ID')}: ${change}`
}

/** Each with its share in a hundred. */
const ALTERATIONS = [
  [62, alterEvent],
  [12, renameEvent],
  [5, respell],
  [8, alterHeader],
  [7, alterImage],
  [6, alterStorage],
].flatMap(([share, alter]) => Array(share).fill(alter))

export async function makeCase(recordings: Recording[], seed: string, index: number): Promise<Case> {
  const random = new Random(seed, index)
  const recording = random.pick(recordings)
  const alter = random.pick(ALTERATIONS)
  const fits = ({ text }) => alter !== alterImage || text.includes('"mediaType"')
  const log = random.pick(recording.logs.filter(fits))
  const id = `session-${random.uuid()}`
  const lines = log.text.replaceAll(log.id, id).trimEnd().split('\n')
  const [header, ...events] = lines.map((line) => JSON.parse(line))
  const { version, origin } = header
  const draft: Draft = { header, events, files: new Map(), spell: JSON.stringify, needsOwnRoot: false }
  for (const path of pathsIn(recording.root).filter((each) => each.startsWith('attachments/')))
    if (log.text.includes(path.match(/[0-9a-f]{64}/)?.[0]))
      draft.files.set(path, fs.readFileSync(join(recording.root, path)))

  const change = alter(random, draft, recording, log.id)
  const frameOf = (values) => makeFrame(Buffer.from(values.map((value) => `${draft.spell(value)}\n`).join('')))
  draft.files.set(log.path.replace(log.id, id), Buffer.concat([await frameOf([header]), await frameOf(events)]))
  const isSubagent = origin === 'subagent'
  const name = `v${version}${isSubagent ? ' subagent' : ''} ${change}`
  const images = imageRefsIn(events.filter(({ type }) => type === 'user/message')).map((ref) => ref.attachmentId)
  return { id, name, isSubagent, images, needsOwnRoot: draft.needsOwnRoot, files: draft.files }
}

const EMPTY_CACHE = { unit: { name: 'session_projcache', version: 3 }, global: null, tables: { sessions: {} } }

/** A home with the cases in it, and the marks by which it is one of this DSH. */
export function writeHome(root: string, version: string, cases: Case[]) {
  const write = (path: string, content: Buffer | string) => {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true })
    fs.writeFileSync(join(root, path), content, { mode: 0o600 })
  }
  if (version === '0.1') write('storages/session_projcache.json', JSON.stringify(EMPTY_CACHE))
  for (const { files } of cases) for (const [path, content] of files) write(path, content)
  if (version === '0.2') write('.credentials.yaml', 'version: 1\n')
  return root
}
