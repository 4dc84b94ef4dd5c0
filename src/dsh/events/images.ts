// A reference to an image repeats the image's type and size, and DSH refuses an image that differs from it.
import { createHash } from 'node:crypto'
import { imageMeta } from 'image-meta'
import { memoize } from '../../system/collections.js'
import { attempt } from '../../system/errors.js'
import { field, listIn } from '../../system/json.js'
import { readWhole } from '../../system/read.js'
import { attachmentPaths } from '../attachments.js'
import { inRoot } from '../layout.js'
import type { Event } from '../log/rows.js'
import type { Rule } from './order-rules.js'

export interface ImageFacts {
  mediaType: string
  bytes: number
  width: number
  height: number
}

/** Undefined unless the image is there, and whole. */
export type FindImage = (attachmentId: string) => ImageFacts | undefined

const MEDIA_TYPES = new Map([
  ['png', 'image/png'],
  ['jpg', 'image/jpeg'],
  ['webp', 'image/webp'],
  ['gif', 'image/gif'],
])

/** From this EXIF orientation on, the picture lies on its side. */
const FIRST_SIDEWAYS = 5

export function imageFactsOf(image: Buffer): ImageFacts | undefined {
  const { type = '', width, height, orientation = 1 } = attempt(() => imageMeta(image)) ?? {}
  const mediaType = MEDIA_TYPES.get(type)
  if (!mediaType || !width || !height) return undefined
  const size = orientation < FIRST_SIDEWAYS ? { width, height } : { width: height, height: width }
  return { mediaType, bytes: image.length, ...size }
}

export function imagesOf(root: string): FindImage {
  return memoize((attachmentId: string) => {
    const sha256 = /^sha256:([0-9a-f]{64})$/.exec(attachmentId)?.[1]
    const [path] = sha256 ? attachmentPaths({ sha256 }) : []
    const image = path ? attempt(() => readWhole(inRoot(root, path))) : undefined
    return image && createHash('sha256').update(image).digest('hex') === sha256 ? imageFactsOf(image) : undefined
  })
}

function referencesIn(content: unknown): unknown[] {
  return listIn(content).flatMap((block) =>
    field(block, 'type') === 'image' ? [field(block, 'attachment')] : referencesIn(field(block, 'content')),
  )
}

function contentsOf({ type, data }: Event): unknown[] {
  if (type === 'user/message') return [data?.content]
  if (type === 'tool/result') return [field(data?.message, 'content')]
  return type === 'agent/inbox/spliced' ? listIn(data?.inserted).map((message) => field(message, 'content')) : []
}

export function imageReferencesOf(event: Event): unknown[] {
  return contentsOf(event).flatMap(referencesIn)
}

/** Each reference of the event that differs from its image, with what it should say. */
export function wrongReferences(event: Event, findImage: FindImage): { reference: object; image: ImageFacts }[] {
  return imageReferencesOf(event).flatMap((reference) => {
    const id = field(reference, 'attachmentId')
    const image = typeof id === 'string' ? findImage(id) : undefined
    const differs = image && Object.entries(image).some(([key, value]) => field(reference, key) !== value)
    return differs ? [{ reference: reference as object, image }] : []
  })
}

export function imagesAsReferred(findImage: FindImage): Rule {
  const accepts = (event: Event): boolean => wrongReferences(event, findImage).length === 0
  return { name: 'media-type', types: ['user/message', 'tool/result', 'agent/inbox/spliced'], accepts }
}
