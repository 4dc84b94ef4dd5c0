/** Maps with up to `limit` calls under way. On a failure it starts no more, and rejects once the rest have ended. */
export async function mapConcurrently<Item, Result>(
  items: readonly Item[],
  limit: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length)
  const errors: unknown[] = []
  // The workers share this iterator, so each item goes to one of them.
  const pending = items.entries()
  const worker = async (): Promise<void> => {
    for (const [index, item] of pending) {
      if (errors.length > 0) return
      try {
        results[index] = await work(item)
      } catch (error) {
        errors.push(error)
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(limit, items.length) }, worker))
  if (errors.length > 0) throw errors[0]
  return results
}

/** Marks a promise that is awaited later, so that its failure is not an unhandled rejection in the meantime. */
export function awaitedLater<Result>(promise: Promise<Result>): Promise<Result> {
  promise.catch(() => {})
  return promise
}

/** Admits work, first come first served, while the costs under way stay within a total. */
export class Budget {
  #free: number
  readonly #waiting: { cost: number; admit: () => void }[] = []

  constructor(total: number) {
    this.#free = total
  }

  take(cost: number): Promise<void> | undefined {
    if (this.#waiting.length > 0 || cost > this.#free)
      return new Promise<void>((admit) => this.#waiting.push({ cost, admit }))
    this.#free -= cost
  }

  giveBack(cost: number): void {
    this.#free += cost
    while (this.#waiting[0] && this.#waiting[0].cost <= this.#free) {
      const next = this.#waiting[0]
      this.#waiting.shift()
      this.#free -= next.cost
      next.admit()
    }
  }
}

/** How many files to work on at once: many small ones share calls to the thread pool, and large ones take memory. */
export function filesAtOnce(bytes: number, files: number): number {
  return bytes / files < 64 * 1024 ? 32 : 4
}
