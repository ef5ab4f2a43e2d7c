import { setTimeout as sleep } from 'node:timers/promises'
import { onTestFinished } from 'vitest'
import { waitUntil } from './fixtures.ts'

/**
 * Calls each of `requests` in a loop of its own, with one call in flight, until stopped. A request fails by throwing.
 * `stop` resolves to the messages of all failures.
 */
export function startRequestLoad(requests) {
  const counts = requests.map(() => 0)
  const failures = []
  let isStopped = false
  const loops = requests.map(async (sendRequest, index) => {
    for (; !isStopped; counts[index]++, await sleep(1))
      await sendRequest().catch((error) => failures.push(error.message))
  })
  async function stop() {
    isStopped = true
    await Promise.all(loops)
    return failures
  }
  onTestFinished(stop)
  return {
    stop,
    /** Resolves when every loop has completed `count` further requests. */
    waitForRequests(count) {
      const targets = counts.map((current) => current + count)
      return waitUntil(() => targets.every((target, index) => counts[index] >= target)).toBe(true)
    },
  }
}
