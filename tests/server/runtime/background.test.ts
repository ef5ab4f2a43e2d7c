import { afterEach, expect, test, vi } from 'vitest'
import { scheduleJob } from '../../../src/server/runtime/background.ts'

afterEach(() => {
  vi.useRealTimers()
  vi.restoreAllMocks()
})

test('a scheduled job never overlaps itself, and runs again after a logged failure', async () => {
  vi.useFakeTimers()
  const logError = vi.spyOn(console, 'error').mockImplementation(() => {})
  const firstRun = Promise.withResolvers()
  const job = vi.fn(async () => {}).mockReturnValueOnce(firstRun.promise)
  scheduleJob(job, { intervalMs: 1000, initialDelayMs: 10, failureEvent: 'job-failed' })

  await vi.advanceTimersByTimeAsync(5000)
  expect(job).toHaveBeenCalledTimes(1)
  firstRun.reject(new Error('injected failure'))
  await vi.advanceTimersByTimeAsync(1000)
  expect(job).toHaveBeenCalledTimes(2)
  expect(logError).toHaveBeenCalledWith(expect.stringMatching(/job-failed.*injected failure/))
})
