// Narrows a search for some sessions to the folders that matter, for half of what reading every folder costs.
import { attempt } from '../system/errors.js'
import type { Job } from '../system/job.js'
import { withFile } from '../system/read.js'
import { readHeadersOf } from './log/header-batch.js'
import { readFolders } from './inventory.js'
import { inRoot, logName } from './layout.js'

/** A header as DSH writes it, as far as its id, and its parent if it names one. */
const USUAL_HEADER =
  /^\{"type":"session","version":\d+,"id":"([\w-]+)"(?:.*,"parentSession":"([\w-]+)"|(?!.*parentSession))/s

/** A folder's claim to hold a session, by a header or by its own name. */
interface Claim {
  folder: string
  id: string
  parent?: string
}

/**
 * Those of `folders` that may hold a named session or one of its subagents, at any depth. Only a header tells whose
 * subagent a session is, so one is read in every folder; a folder that holds its own session is not searched for
 * another's. If no session is named, or a plain log is met, whose standing depends on all the others, it returns all.
 */
export async function familyFolders(
  root: string,
  folders: string[],
  isNamed: (id: string) => boolean,
  job: Job,
): Promise<string[]> {
  const claims = await readClaims(root, folders, job)
  if (!claims) return folders
  const ids = new Set(claims.filter(({ id }) => isNamed(id)).map(({ id }) => id))
  if (ids.size === 0) return folders
  for (let count = 0; count < ids.size;) {
    count = ids.size
    for (const { id, parent } of claims) if (parent !== undefined && ids.has(parent)) ids.add(id)
  }
  return [...new Set(claims.filter(({ id }) => ids.has(id)).map(({ folder }) => folder))].sort()
}

/** Most folders have a log of the same name as the first, which spares listing them. The others are read in full. */
async function readClaims(root: string, folders: string[], job: Job): Promise<Claim[] | undefined> {
  const [first] = await readFolders(root, folders.slice(0, 1), job)
  const likelyName = logName({ version: first?.version ?? 0, compressed: true })
  const claims: Claim[] = []
  await readHeadersOf(folders, job, (folder, read) =>
    attempt(() =>
      withFile(inRoot(root, `${folder}/${likelyName}`), (fd) =>
        read(fd, (line) => {
          const match = USUAL_HEADER.exec(line)
          if (match && folder.endsWith(`/${match[1]}`)) claims.push({ folder, id: match[1]!, parent: match[2] })
        }),
      ),
    ),
  )
  if (claims.length === folders.length) return claims

  const settled = new Set(claims.map(({ folder }) => folder))
  const others = folders.filter((folder) => !settled.has(folder))
  for (const folder of others) claims.push({ folder, id: folder.slice(folder.lastIndexOf('/') + 1) })
  for (const { header, folder, compressed } of await readFolders(root, others, job)) {
    if (!compressed) return undefined
    if (header) claims.push({ folder, id: header.id, parent: header.parentSession })
  }
  return claims
}
