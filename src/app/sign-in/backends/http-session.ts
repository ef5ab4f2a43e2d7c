import type { HttpConfig } from '@/shared/backend-schema.ts'
import type { Credentials, User } from '@/shared/sign-in.ts'
import { BackendError, type Backend } from './backend.ts'
import type { ApiResult, HttpClient } from './http-client.ts'
import { getTextAtPath, getValueAtPath, parseUser } from './parse-response.ts'
import { keepTokens, type Tokens } from './tokens.ts'

/** The session after a successful sign-in, held either as a bearer token or as a cookie. */
export interface HttpSession extends Required<Pick<Backend, 'currentUser' | 'signOut' | 'fetch'>> {
  /** Starts the session from the `body` of an accepted sign-in. Returns undefined if no session resulted. */
  start(body: unknown, account: Omit<Credentials, 'password'>): Promise<User | undefined>
}

const extractUser = (body: unknown, { user }: HttpConfig) =>
  parseUser({
    name: getValueAtPath(body, user.name),
    username: getValueAtPath(body, user.username),
    email: getValueAtPath(body, user.email),
    groups: getValueAtPath(body, user.groups),
  })

/** Throws BackendError for HTTP 429 and 5xx, which say nothing about the validity of the session. */
function assertAvailable(result: ApiResult, client: HttpClient) {
  const { status } = result.response
  if (status === 429 || status >= 500) throw new BackendError(client.toFailure(result, 'server-error'))
}

/** Creates a session from the bearer token at `config.token`. */
export function createTokenSession(config: HttpConfig, client: HttpClient): HttpSession {
  const { refresh } = config
  const getRefreshFields = (tokens?: Tokens) =>
    refresh && tokens?.refresh ? { [refresh.field]: tokens.refresh } : {}

  function extractTokens(body: unknown, previous: Omit<Tokens, 'access'>) {
    const access = getTextAtPath(body, config.token)
    if (!access) return undefined
    return { ...previous, access, refresh: getTextAtPath(body, refresh?.token) ?? previous.refresh }
  }

  const store = keepTokens<Tokens>({
    scope: [client.baseUrl],
    send: client.sendRequest,
    async renew(expired) {
      if (!refresh || !expired.refresh) return undefined
      const result = await client.callEndpoint(refresh.path, getRefreshFields(expired))
      assertAvailable(result, client)
      return extractTokens(result.body, expired)
    },
  })

  async function currentUser() {
    if (!config.user.path || !store.read()) return store.read()?.user
    const { body, isAccepted } = await client.callEndpoint(config.user.path, undefined, store.fetch)
    return (isAccepted && extractUser(body, config)) || store.read()?.user
  }

  return {
    currentUser,
    fetch: store.fetch,
    start(body, { name, remember }) {
      const user = extractUser(body, config) ?? { name, username: name, groups: [], admin: false }
      store.write(extractTokens(body, { user, lasting: config.remember && remember }))
      return currentUser()
    },
    async signOut() {
      // The tokens are deleted even if the request fails.
      if (config.signOut)
        await client
          .callEndpoint(config.signOut, getRefreshFields(store.read()), store.fetch)
          .catch(console.warn)
      store.write()
      return true
    },
  }
}

/** Creates a session from a cookie. Scripts cannot read it, so `config.user.path` reports its state. */
export function createCookieSession(config: HttpConfig, client: HttpClient): HttpSession {
  /** Set by a 401. Otherwise a `user.path` that still succeeds would cause a redirect loop through the form. */
  let wasUnauthorized = false

  async function currentUser() {
    if (wasUnauthorized) return undefined
    const result = await client.callEndpoint(config.user.path ?? '')
    assertAvailable(result, client)
    return result.isAccepted ? extractUser(result.body, config) : undefined
  }

  return {
    currentUser,
    async fetch(request) {
      const response = await client.sendRequest(request)
      wasUnauthorized ||= response.status === 401
      return response
    },
    start() {
      wasUnauthorized = false
      return currentUser()
    },
    async signOut() {
      const { isAccepted, response } = await client.callEndpoint(config.signOut ?? '', {})
      return isAccepted || response.status === 401
    },
  }
}
