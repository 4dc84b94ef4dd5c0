import { expect, it, onTestFinished, vi } from 'vitest'
import { Pacer } from '../../src/plugin/pacer.js'

it('syncs soon after each turn, never twice in ten seconds, every minute, and not after it has stopped', async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const seconds: number[] = []
  const pacer = new Pacer(async () => {
    seconds.push(performance.now() / 1000)
    await new Promise((resolve) => setTimeout(resolve, 1000))
  })
  for (let turn = 0; turn < 50; turn++) {
    pacer.ask()
    await vi.advanceTimersByTimeAsync(500)
  }
  await vi.advanceTimersByTimeAsync(80_000)
  pacer.stop()
  pacer.ask()
  await vi.advanceTimersByTimeAsync(200_000)
  expect(seconds).toEqual([2, 12, 22, 32, 93])
})
