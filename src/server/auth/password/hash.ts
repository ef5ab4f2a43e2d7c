import { randomUUID } from 'node:crypto'
import { setTimeout as sleep } from 'node:timers/promises'
import { hash, hashSync, verify } from '@node-rs/argon2'
import PQueue from 'p-queue'
import { ApiError } from '../../http/api-error.ts'

/** 19 MiB and two passes. The algorithm is the library's default, Argon2id. */
const ARGON2_OPTIONS = { memoryCost: 19 * 1024, timeCost: 2, parallelism: 1 }
/** The number of hashes that may wait. Two cores work through them in about ten seconds. */
export const MAX_QUEUE_LENGTH = 500
const RETRY_AFTER_SECONDS = 5
const RESULT_BATCH_INTERVAL_MS = 25

/** Hashing shares the libuv thread pool with file reads. One thread stays free, so that pages load during a burst. */
const queue = new PQueue({ concurrency: Math.max(1, (Number(process.env.UV_THREADPOOL_SIZE) || 4) - 1) })

/** Verified against when a user has no hash, so that the response time does not reveal which accounts exist. */
const DUMMY_HASH = hashSync(randomUUID(), ARGON2_OPTIONS)

let nextResultBatch: Promise<unknown> | undefined

/**
 * A hash evicts the CPU caches, which slows the rest of a sign-in. So under load, results are released in batches,
 * and the first of a batch warms the caches for the others.
 */
const waitForResultBatch = () =>
  (nextResultBatch ??= sleep(RESULT_BATCH_INTERVAL_MS).then(() => (nextResultBatch = undefined)))

const createBusyError = () => new ApiError('server-busy', { retryAfter: RETRY_AFTER_SECONDS })

/** Runs `task` in the hashing queue. If `signal` aborts while it waits, it is removed from the queue. */
async function runWithConcurrencyLimit<Result>(task: () => Promise<Result>, signal?: AbortSignal) {
  if (queue.size >= MAX_QUEUE_LENGTH || signal?.aborted) throw createBusyError()
  // p-queue would free the slot of a running task that is aborted, although Argon2 keeps its thread until it ends.
  const waiting = new AbortController()
  const dequeue = () => waiting.abort(createBusyError())
  signal?.addEventListener('abort', dequeue)
  const result = await queue.add(
    () => {
      signal?.removeEventListener('abort', dequeue)
      return task()
    },
    { signal: waiting.signal },
  )
  if (queue.size) await waitForResultBatch()
  return result
}

/**
 * Returns the Argon2id hash of `password`, in NFKC, so that `ä` matches however a keyboard composes it.
 * @throws ApiError `server-busy` if the queue is full, or if `signal` aborts before hashing starts.
 */
export const hashPassword = (password: string, signal?: AbortSignal) =>
  runWithConcurrencyLimit(() => hash(password.normalize('NFKC'), ARGON2_OPTIONS), signal)

/**
 * Returns whether `password` matches `passwordHash`. Without a hash it takes the same time, and returns false.
 * @throws ApiError `server-busy` if the queue is full, or if `signal` aborts before hashing starts.
 */
export const verifyPassword = (password: string, passwordHash = DUMMY_HASH, signal?: AbortSignal) =>
  runWithConcurrencyLimit(() => verify(passwordHash, password.normalize('NFKC')), signal)
