// What the real DSH makes of many cases, asked of one running DSH.
import fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { mapConcurrently } from '../../../src/system/concurrency.js'
import { makeScratch, readJson, remove } from '../../support/files.js'
import { connect } from '../harness/client.mjs'
import { type Case, sha256, writeHome } from './cases.js'

/** Why DSH does not open or resume the session, or null. */
export type Verdict = string | null

const PROMPT = 'Are you still there?'
const TURN_TIMEOUT_MS = 30_000
const BATCH_SIZE = 125

async function open(host, listed: Set<string>, { id, images }: Case) {
  if (!listed.has(id)) throw new Error('it is not listed')
  const events = JSON.stringify(await host.events(id))
  for (const attachmentId of images.filter((image) => events.includes(image)))
    await host.call('session.attachment', { sessionId: id, attachmentId })
}

async function resume(host, listed: Set<string>, each: Case) {
  const sessionId = each.id
  await open(host, listed, each)
  // Only its parent resumes a subagent. To show one, 0.2 works out its state as it does to resume.
  if (each.isSubagent && host.version === '0.2') await host.call('session.projections', { sessionId })
  if (each.isSubagent) return
  await host.call('workspace.unarchiveSession', { sessionId }).catch(() => {})
  const before = (await host.events(sessionId)).at(-1)?.seq
  await host.call('session.prompt', { sessionId, mode: 'queue', content: [{ type: 'text', text: PROMPT }] })
  for (const deadline = Date.now() + TURN_TIMEOUT_MS; Date.now() < deadline;) {
    await sleep(250)
    const ends = (await host.events(sessionId)).filter(({ type, seq }) => type === 'turn/end' && seq > before)
    const reason = ends.map(({ data }) => data.reason).find(({ kind }) => kind !== 'interrupted')
    if (reason?.kind === 'completed') return
    if (reason) throw new Error(`the turn failed: ${JSON.stringify(reason)}`)
  }
  throw new Error('the turn did not end')
}

/** Throws if DSH does not start, has no list of sessions, or dies. */
async function askRunning(dsh, root: string, cases: Case[], ask: typeof open): Promise<Verdict[]> {
  const { url, stop } = await dsh.start(root)
  try {
    const host = { ...connect(url), version: dsh.version }
    const listed = new Set<string>((await host.call('session.list')).items.map((item) => item.sessionId))
    const verdicts = await mapConcurrently(cases, 6, (each) =>
      ask(host, listed, each).then(
        () => null,
        (error) => error.message,
      ),
    )
    await host.call('workspace.list')
    return verdicts
  } finally {
    await stop()
  }
}

/** A session must also open after its turn, in a DSH that reads it anew. A batch that stops DSH is halved. */
async function judgeTogether(dsh, cases: Case[]): Promise<Verdict[]> {
  const root = writeHome(makeScratch(), dsh.version, cases)
  try {
    const resumed = await askRunning(dsh, root, cases, resume)
    if (cases[0].needsOwnRoot) return resumed
    const reopened = await askRunning(dsh, root, cases, open)
    return resumed.map((verdict, at) => verdict ?? (reopened[at] && `after a turn: ${reopened[at]}`))
  } catch (error) {
    if (cases.length === 1) return [error.message]
    const half = cases.length >> 1
    return [...(await judgeTogether(dsh, cases.slice(0, half))), ...(await judgeTogether(dsh, cases.slice(half)))]
  } finally {
    remove(root)
  }
}

/** Verdicts are kept in `folder` by the content of their case, and no case is put to DSH twice. */
export async function judge(dsh, cases: Case[], folder: string): Promise<Verdict[]> {
  const pathOf = ({ files }: Case) => join(folder, `${dsh.version}-${sha256(Buffer.concat([...files.values()]))}.json`)
  const unjudged = cases.filter((each) => !fs.existsSync(pathOf(each)))
  const sharing = unjudged.filter((each) => !each.needsOwnRoot)
  const batches = []
  while (sharing.length > 0) batches.push(sharing.splice(0, BATCH_SIZE))
  batches.push(...unjudged.filter((each) => each.needsOwnRoot).map((each) => [each]))
  for (const batch of batches)
    for (const [at, verdict] of (await judgeTogether(dsh, batch)).entries())
      fs.writeFileSync(pathOf(batch[at]), JSON.stringify(verdict))
  return cases.map((each) => readJson(pathOf(each)))
}
