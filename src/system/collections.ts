export function append<Item, Key>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key)
  if (group) group.push(item)
  else groups.set(key, [item])
}

export function inBatches<Item>(items: Item[], size: number): Item[][] {
  const batches: Item[][] = []
  for (let start = 0; start < items.length; start += size) batches.push(items.slice(start, start + size))
  return batches
}

/** The last item of each key. */
export function keyBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item> {
  const byKey = new Map<Key, Item>()
  for (const item of items) byKey.set(keyOf(item), item)
  return byKey
}

/** `flatMap` for thousands of items, where V8's own is slow. */
export function flatten<Item, Part>(items: Iterable<Item>, partsOf: (item: Item) => Part[]): Part[] {
  const parts: Part[] = []
  for (const item of items) for (const part of partsOf(item)) parts.push(part)
  return parts
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)]
}

export function sum<Item>(items: Iterable<Item>, amountOf: (item: Item) => number): number {
  let total = 0
  for (const item of items) total += amountOf(item)
  return total
}

export function memoize<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>()
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key))
    return known.get(key) as Value
  }
}
