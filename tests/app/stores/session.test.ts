import { createPinia, disposePinia } from 'pinia'
import { afterEach, expect, onTestFinished, test, vi } from 'vitest'
import { BackendError } from '@/app/sign-in/backends/backend.ts'
import { backend } from '@/app/sign-in/backends/index.ts'
import { useSessionStore } from '@/app/stores/session.ts'

const USER = { id: '1', name: 'Member', groups: [], admin: false }

/** Each store has its own Pinia instance, as in a separate tab. */
function createStore() {
  const pinia = createPinia()
  onTestFinished(() => disposePinia(pinia))
  return useSessionStore(pinia)
}

afterEach(() => vi.restoreAllMocks())

test("follows another store's sign-in and sign-out", async () => {
  const currentUser = vi.spyOn(backend, 'currentUser').mockResolvedValue(USER)
  vi.spyOn(backend, 'signOut').mockResolvedValue(true)
  const [first, second] = [createStore(), createStore()]
  first.applyOutcome({ kind: 'signed-in', user: USER })
  await expect.poll(() => second.user).toEqual(USER)

  currentUser.mockResolvedValue(undefined)
  await first.signOut()
  await expect.poll(() => second.user).toBeUndefined()
})

test('ignores a response that is older than a sign-in', async () => {
  const response = Promise.withResolvers()
  vi.spyOn(backend, 'currentUser').mockReturnValue(response.promise)
  const session = createStore()
  const refreshing = session.refresh()
  session.applyOutcome({ kind: 'signed-in', user: USER })
  response.resolve(undefined)
  expect(await refreshing).toEqual(USER)
})

test('ignores a response that is older than a later refresh', async () => {
  const response = Promise.withResolvers()
  vi.spyOn(backend, 'currentUser').mockReturnValueOnce(response.promise).mockResolvedValueOnce(undefined)
  const session = createStore()
  const firstRefresh = session.refresh()
  await session.refresh()
  response.resolve(USER)
  expect(await firstRefresh).toBeUndefined()
})

test('keeps the user if the backend fails', async () => {
  vi.spyOn(backend, 'currentUser').mockRejectedValue(
    new BackendError({ kind: 'failure', code: 'server-error' }),
  )
  const session = createStore()
  session.user = USER
  await expect(session.refresh()).rejects.toThrow(BackendError)
  expect(session.user).toEqual(USER)
})
