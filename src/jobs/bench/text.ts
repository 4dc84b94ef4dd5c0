import { Random } from './random.js'

const CORPUS_WORDS = 300_000
let corpus: string | undefined

/** English-like, Chinese and code-like words at the skewed frequencies of real text. */
function makeCorpus(): string {
  const random = new Random(1)
  const syllables = 'an ar con de er es for in ing ion it le men ne on or pro re se st ta ter the to un ver'.split(' ')
  const word = (): string => Array.from({ length: random.between(1, 4) }, () => random.pick(syllables)).join('')
  const chinese = (): string => String.fromCharCode(0x4e00 + random.between(0, 2000), 0x4e00 + random.between(0, 2000))
  const code = (): string =>
    random.pick([
      `${word()}(${word()})`,
      `"${word()}"`,
      `src/${word()}.ts:${random.between(1, 400)}`,
      `\n  const ${word()} =`,
    ])
  const words = Array.from({ length: 6000 }, () => random.pick([word, word, word, word, word, code, code, chinese])())
  return Array.from({ length: CORPUS_WORDS }, () => words[Math.floor(words.length ** random.next()) - 1]).join(' ')
}

/** Made-up text whose length is anywhere up to twice `meanLength`. */
export function madeUpText(random: Random, meanLength: number): string {
  corpus ??= makeCorpus()
  const length = Math.min(corpus.length, Math.ceil(meanLength * 2 * random.next()))
  const start = random.between(0, corpus.length - length)
  return corpus.slice(start, start + length)
}
