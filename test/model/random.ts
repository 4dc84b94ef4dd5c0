import { createHash } from 'node:crypto'

/** A seeded generator. Each list of names gives a sequence of its own, so leaving out a step disturbs no other. */
export class Random {
  #name: string
  #draws = 0

  constructor(...names: (string | number)[]) {
    this.#name = names.join('/')
  }

  hex() {
    return createHash('sha1').update(`${this.#name}/${this.#draws++}`).digest('hex')
  }

  /** From 0 up to, but not including, 1. */
  next() {
    return parseInt(this.hex().slice(0, 8), 16) / 2 ** 32
  }

  /** Both ends included. */
  between(low: number, high: number) {
    return low + Math.floor(this.next() * (high - low + 1))
  }

  chance(probability: number) {
    return this.next() < probability
  }

  /** Undefined if there are no items. */
  pick<Item>(items: readonly Item[]): Item {
    return items[this.between(0, items.length - 1)]
  }

  uuid() {
    return this.hex().replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5')
  }
}
