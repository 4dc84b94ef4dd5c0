import { msg, type Text } from '../../../messages/message.js'
import { PackError } from '../../../system/errors.js'
import { damagedFile, type FileFault, type Read } from './fault.js'
import { decodeLine, decodeLines, framesIn } from './lines.js'
import { layerNames, snapshotName, type SnapshotRef } from './names.js'
import type { Origin, Trust } from './origin.js'
import { applyChanges, type Change, changeSchema, NO_RECORDS, type Records } from './records.js'
import { checksumInSeal } from './seal.js'
import {
  contradictionOf,
  type Head,
  headSchema,
  type Layer,
  type Snapshot,
  type Summary,
  summarySchema,
} from './snapshot.js'

const MAX_SUMMARY_BYTES = 8192

type LayerRef = Pick<Layer, 'id' | 'checksum'>

/** Reads an origin's snapshots. It holds the layers of the last one, so neighbours cost only what they do not share. */
export class SnapshotReader {
  readonly origin: Origin
  readonly #readsEveryCopy: boolean
  #lastLayers: Layer[] = []

  /**
   * Unless `readsEveryCopy`, a layer's second copy is only seen to be there, like an old pack on a remote. So is the
   * first, once the origin's cache has it.
   */
  constructor(origin: Origin, { readsEveryCopy = !origin.store.isRemote } = {}) {
    this.origin = origin
    this.#readsEveryCopy = readsEveryCopy
  }

  async summary(ref: SnapshotRef): Promise<Read<Summary>> {
    const name = snapshotName(ref)
    const start = await this.origin.read(name, 0, MAX_SUMMARY_BYTES)
    if (start.fault) return start
    const { value, fault } = await decodeLine(summarySchema, framesIn(start.value)[0])
    return value ? { value } : { fault: damagedFile(name, fault) }
  }

  /** As a restore needs it: with records that fit together. */
  async open(ref: SnapshotRef, trust: Trust = 'store'): Promise<Read<Snapshot>> {
    const read = await this.read(ref, trust)
    const contradiction = read.value && contradictionOf(read.value)
    return contradiction ? { fault: damagedFile(snapshotName(ref), contradiction) } : read
  }

  async require(ref: SnapshotRef, hint: Text): Promise<Snapshot> {
    const { value, fault } = await this.open(ref)
    if (value) return value
    throw new PackError(
      'bad-repository',
      msg('repository.snapshot-unreadable', { id: ref.id, reason: this.origin.explain(fault) }),
      hint,
    )
  }

  /** Its records are each valid, but have not been held to each other. */
  async read(ref: SnapshotRef, trust: Trust = 'store'): Promise<Read<Snapshot>> {
    const name = snapshotName(ref)
    const damaged = (cause: Text): Read<Snapshot> => ({ fault: damagedFile(name, cause) })
    const file = await this.origin.readSealed(name, trust)
    if (file.fault) return file

    const [summaryFrame, headFrame, ...changeFrames] = framesIn(file.value)
    const [summary, head, changes] = await Promise.all([
      decodeLine(summarySchema, summaryFrame),
      decodeLine(headSchema, headFrame),
      decodeLines(changeSchema, changeFrames),
    ])
    if (!summary.value) return damaged(summary.fault)
    if (!head.value) return damaged(head.fault)
    if (!changes.value) return damaged(changes.fault)
    if ((head.value.id ?? ref.id) !== ref.id)
      return damaged(msg('repository.other-snapshot', { id: String(head.value.id) }))

    const layers = await this.#layers(head.value.layers ?? [])
    if (layers.fault) return layers
    const beneath = layers.value.at(-1)?.records ?? NO_RECORDS
    const records = applyChanges(beneath, [...changesInHead(head.value), ...changes.value])
    return { value: { ref, summary: summary.value, head: head.value, layers: layers.value, records } }
  }

  async #layers(refs: LayerRef[]): Promise<Read<Layer[]>> {
    const firstNew = refs.findIndex(({ id }, depth) => this.#lastLayers[depth]?.id !== id)
    const layers = this.#lastLayers.slice(0, firstNew < 0 ? refs.length : firstNew)
    for (const ref of refs.slice(layers.length)) {
      const layer = await this.#layer(ref, layers.at(-1)?.records ?? NO_RECORDS)
      if (layer.fault) return layer
      layers.push(layer.value)
    }
    this.#lastLayers = layers
    return { value: layers }
  }

  async #layer(ref: LayerRef, beneath: Records): Promise<Read<Layer>> {
    const [firstName, secondName] = layerNames(ref.id)
    const first = await readLayerCopy(this.origin, firstName, ref)
    const isSecondListed = first.value && this.origin.files.get(secondName) === first.value.length
    const second = isSecondListed && !this.#readsEveryCopy ? first : await readLayerCopy(this.origin, secondName, ref)
    const copy = first.fault ? second : first
    if (copy.fault) return { fault: mostHopeful(first.fault, copy.fault) }

    const changes = await decodeLines(changeSchema, framesIn(copy.value))
    if (!changes.value) return { fault: damagedFile(firstName, changes.fault) }
    const records = applyChanges(beneath, changes.value)
    return { value: { ...ref, size: copy.value.length, records, fault: first.fault ?? second.fault } }
  }
}

async function readLayerCopy(origin: Origin, name: string, ref: LayerRef): Promise<Read<Buffer>> {
  const file = await origin.readSealed(name, 'cache')
  if (file.fault || checksumInSeal(file.value) === ref.checksum) return file
  return { fault: damagedFile(name, msg('repository.other-layer')) }
}

/** A layer counts as damaged only if both copies are. Any other fault may pass. */
function mostHopeful(first: FileFault | undefined, second: FileFault): FileFault {
  return first && first.kind !== 'damaged' ? first : second
}

/** Format 1 has no layers, and keeps these lists in its head. */
function changesInHead({ layers, catalog, losses }: Head): Change[] {
  return layers ? [] : [{ workspaces: catalog.workspaces, strays: catalog.strays, losses }]
}
