// A session, its branches and all their subagents are merged together, or wait together.
import { folderNameOf } from '../../dsh/layout.js'
import type { Header } from '../../dsh/log/header.js'
import { originalOf } from '../../session/branches.js'
import { familiesOf } from '../../session/group.js'
import type { Session } from '../../session/session.js'
import { textChecksum } from '../../system/checksum.js'
import { append, flatten } from '../../system/collections.js'
import type { Ledger } from './ledger.js'
import type { Peer } from './peer.js'
import type { RootPrint } from './root-print.js'

export interface Kin {
  /** The id of the session that the others come from. */
  key: string
  members: Session[]
}

export function byKin<Each extends { header: Header }>(sessions: Each[]): Map<string, Each[]> {
  const kins = new Map<string, Each[]>()
  for (const { head, members } of familiesOf(sessions))
    for (const member of members) append(kins, originalOf(head.header), member)
  return kins
}

export function idsByKin(headers: Header[]): Map<string, string[]> {
  const kins = byKin(headers.map((header) => ({ header })))
  return new Map([...kins].map(([key, members]) => [key, members.map(({ header }) => header.id).sort()]))
}

/** Gives a text that changes with all that decides the merge of a peer's kin into a root with these sessions. */
export function digester(headers: Header[], print: RootPrint, { removals }: Ledger): (peer: Peer, kin: Kin) => string {
  const local = idsByKin(headers)
  const here = (id: string): unknown => print.sessions.get(folderNameOf(id))
  return (peer, { key, members }) => {
    const there = members.map(({ id, mark, logs }) => {
      const checksums = logs.map(({ path }) => peer.rangesOf(path).map(([, , , checksum]) => checksum))
      const attachments = flatten(logs, ({ knownFacts }) => knownFacts?.attachments ?? [])
      const lacking = attachments.filter((ref) => !peer.source.hasAttachment(ref)).map(({ sha256 }) => sha256)
      return [id, mark, checksums, lacking, removals.get(id)?.version, here(id)]
    })
    return textChecksum(JSON.stringify([there, local.get(key)?.map(here)]))
  }
}
