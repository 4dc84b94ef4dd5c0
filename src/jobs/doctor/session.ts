import type { Header } from '../../dsh/log/header.js'
import type { Generation } from './settle.js'

/** A session as it will be once its logs are repaired. */
export interface CheckedSession {
  /** Of the highest generation. */
  header: Header
  /** Lowest first. */
  generations: Generation[]
  /** The one of them that this home's DSH reads. */
  read: Generation
  /** A log that a record may have been made from is gone or replaced by another history. */
  outdatesCache?: boolean
}
