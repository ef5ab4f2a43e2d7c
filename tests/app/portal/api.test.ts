import { flushPromises } from '@vue/test-utils'
import { createPinia, setActivePinia } from 'pinia'
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { effectScope } from 'vue'
import { loadMessages } from '@/app/i18n/index.ts'
import { createApiClient, requestApi } from '@/app/portal/api/client.ts'
import { pendingReauthentication } from '@/app/portal/api/reauthentication.ts'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import { useSessionStore } from '@/app/stores/session.ts'

const ANN = { id: 'ann', name: 'Ann', groups: [], admin: false }

const createFailureResponse = (code, status = 400) => Response.json({ kind: 'failure', code }, { status })
const createEmptyResponse = () => new Response(null, { status: 204 })

function runInScope(setUp) {
  const scope = effectScope()
  onTestFinished(() => scope.stop())
  return scope.run(setUp)
}

let fetchMock
beforeEach(async () => {
  await loadMessages('api')
  setActivePinia(createPinia())
  useSessionStore().user = ANN
  fetchMock = vi.fn()
  vi.stubGlobal('fetch', fetchMock)
})
afterEach(() => vi.unstubAllGlobals())

describe('createApiClient', () => {
  test('encodes the id, omits empty query values, and sends Foyer-User', async () => {
    fetchMock.mockImplementation(async () => Response.json({}))
    await createApiClient('ann')('GET /admin/users/:id', { id: 'a/b $&' })
    await requestApi('GET /admin/users', { query: { search: 'R&D', only: undefined, after: '' } })
    expect(fetchMock.mock.calls.map(([url, { headers }]) => [url, headers])).toEqual([
      ['api/admin/users/a%2Fb%20%24%26', { 'Foyer-User': 'ann' }],
      ['api/admin/users?search=R%26D', {}],
    ])
  })

  test.for([
    ['a network error', () => Promise.reject(new TypeError('Failed to fetch')), 'unreachable'],
    ['a 502 from a proxy', () => new Response('<h1>Bad Gateway</h1>', { status: 502 }), 'unreachable'],
    ['a 413 from a proxy', () => new Response('Too large', { status: 413 }), 'body-too-large'],
    ['a 500 without JSON', () => new Response('Error', { status: 500 }), 'server-error'],
    ['a 200 with HTML', () => new Response('<html>'), 'server-error'],
    ['a 503 from the server', () => createFailureResponse('server-busy', 503), 'server-busy'],
  ])('maps %s to its failure code', async ([, respond, code]) => {
    fetchMock.mockImplementation(respond)
    await expect(requestApi('GET /apps')).rejects.toMatchObject({ failure: { code } })
  })
})

describe('useApiAction', () => {
  const removeSecondFactor = (request) => request('POST /account/second-factor/remove')

  test.for([
    ['retries after the same user reauthenticates', ANN, true],
    ['does not retry after another user signs in', { ...ANN, id: 'bob' }, false],
  ])('%s', async ([, user, isRetried]) => {
    fetchMock
      .mockResolvedValueOnce(createFailureResponse('stale-session', 403))
      .mockResolvedValue(createEmptyResponse())
    const result = runInScope(useApiAction).run(removeSecondFactor)
    await expect.poll(() => pendingReauthentication.value).toBeDefined()
    useSessionStore().user = user
    pendingReauthentication.value.finish(true)
    expect(await result).toBe(isRetried)
    expect(fetchMock).toHaveBeenCalledTimes(isRetried ? 2 : 1)
  })

  test.for([
    ['is applied', true, () => true, undefined],
    ['is not applied', true, () => false, expect.stringContaining('cannot be reached')],
    ['cannot be verified', true, undefined, expect.stringContaining('shows what is saved now')],
    ['cannot be reloaded', false, undefined, expect.stringContaining('cannot be reached')],
  ])(
    'reports a change whose response is lost and that %s',
    async ([, isReloaded, isApplied, expectedError]) => {
      fetchMock.mockRejectedValue(new TypeError('Failed to fetch'))
      const { run, error } = runInScope(() => useApiAction({ reload: async () => isReloaded }))
      expect(await run(removeSecondFactor, { isApplied })).toBe(!expectedError)
      expect(error.value).toEqual(expectedError)
    },
  )

  test('rethrows an error that is not an ApiError, and accepts the next action', async () => {
    const { run } = runInScope(useApiAction)
    await expect(run(() => Promise.reject(new RangeError('Invalid value')))).rejects.toThrow(RangeError)
    expect(await run(async () => {})).toBe(true)
  })
})

test('useApiQuery ignores a response that arrives after that of a later request', async () => {
  const resolvers = []
  const { data, reload } = runInScope(() =>
    useApiQuery(() => new Promise((resolve) => resolvers.push(resolve))),
  )
  void reload()
  resolvers[1]('second')
  await flushPromises()
  resolvers[0]('first')
  await flushPromises()
  expect(data.value).toBe('second')
})
