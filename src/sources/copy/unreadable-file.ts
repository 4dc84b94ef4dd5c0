import type { Text } from '../../messages/message.js'

/** A fault of one file in a root. It costs that file, and never the copy of the others. */
export class UnreadableFile extends Error {
  readonly code: 'vanished-log' | 'unreadable-log' | 'log-changed' | 'too-large'
  readonly reason: Text

  constructor(code: UnreadableFile['code'], reason: Text) {
    super(code)
    this.code = code
    this.reason = reason
  }
}
