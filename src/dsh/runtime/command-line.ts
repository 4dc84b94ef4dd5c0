import { shellWord } from '../../system/words.js'
import { resolveRoot } from '../layout.js'

/** A command for the user to paste, which acts on this root. */
export function commandFor(root: string, ...words: string[]): string {
  const rootFlag = root === resolveRoot(undefined) ? [] : ['--root', root]
  return ['dsh-pack', ...words, ...rootFlag].map((word) => shellWord(word)).join(' ')
}
