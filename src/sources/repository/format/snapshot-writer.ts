import { encodeLines } from './lines.js'
import { layerNames, longRandomId, snapshotName } from './names.js'
import type { Origin } from './origin.js'
import { changesBetween, NO_RECORDS, type Records } from './records.js'
import { checksumInSeal, sealed } from './seal.js'
import type { Head, Layer, Snapshot } from './snapshot.js'

/** Changes of up to this size stay in the snapshot's own file, and are repeated in the next. More become a layer. */
const MAX_OWN_CHANGE_BYTES = 2048
/** On a remote, each layer costs a reader a request. */
const MAX_LAYERS = 4

/** Stores a snapshot on top of as many of `layers` as is worthwhile. It counts from the moment that its file is whole. */
export async function writeSnapshot(origin: Origin, snapshot: Snapshot): Promise<void> {
  const { ref, summary, head, records } = snapshot
  const layers = layersWithin(records, snapshot.layers)
  const changes = await encodeChanges(layers, records)
  const isSmall = changes.length <= MAX_OWN_CHANGE_BYTES
  const stack = isSmall ? layers : await addLayer(origin, layers, records, changes)
  const fullHead: Head = { ...head, id: ref.id, layers: stack.map(({ id, checksum }) => ({ id, checksum })) }
  const start = await encodeLines([summary, fullHead])
  await origin.put(snapshotName(ref), sealed(isSmall ? Buffer.concat([start, changes]) : start))
}

/** The layers beneath the first that names a deleted session, whose title would otherwise outlive its last snapshot. */
function layersWithin({ sessions }: Records, layers: Layer[]): Layer[] {
  const stale = layers.findIndex(({ records }) => [...records.sessions.keys()].some((id) => !sessions.has(id)))
  return stale < 0 ? layers : layers.slice(0, stale)
}

function encodeChanges(beneath: Layer[], records: Records): Promise<Buffer> {
  return encodeLines(changesBetween(beneath.at(-1)?.records ?? NO_RECORDS, records))
}

async function addLayer(origin: Origin, layers: Layer[], records: Records, changes: Buffer): Promise<Layer[]> {
  const beneath = layersToBuildOn(layers, changes.length)
  const bytes = sealed(beneath.length === layers.length ? changes : await encodeChanges(beneath, records))
  const id = longRandomId()
  for (const name of layerNames(id)) await origin.put(name, bytes)
  return [...beneath, { id, checksum: checksumInSeal(bytes), size: bytes.length, records }]
}

/**
 * When the stack is full, the new layer takes in the top one, and then each that is no larger than it has become. So
 * a large layer is written again only once as much has changed above it.
 */
function layersToBuildOn(layers: Layer[], changeBytes: number): Layer[] {
  const beneath = [...layers]
  let size = changeBytes
  for (const layer of layers.length < MAX_LAYERS ? [] : layers.toReversed()) {
    if (beneath.length < MAX_LAYERS && layer.size > size) break
    beneath.pop()
    size += layer.size
  }
  return beneath
}
