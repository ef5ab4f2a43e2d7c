import { parseSetCookie } from 'cookie'
import { ADMIN } from './portal.ts'

export const ANN = { name: 'Ann', email: 'ann@example.com', username: 'ann-lee' }
export const PASSWORD = 'a heron waits by the weir'

/**
 * Creates an HTTP client for a Hono `app` that stores cookies and sends `Origin`, as a browser does. Paths are
 * relative to `url`, as in `api/session`. `address` is the client's IP address, and `signal` aborts its requests.
 */
export function createTestClient(app, { url, address = '192.0.2.1', headers: defaultHeaders, signal }) {
  const cookies = new Map()
  const cookieHeader = () => [...cookies.values()].join('; ')

  async function send(method, path, body, extraHeaders) {
    const headers = {
      origin: new URL(url).origin,
      cookie: cookieHeader(),
      'content-type': 'application/json',
      ...defaultHeaders,
      ...extraHeaders,
    }
    const response = await app.request(
      new URL(path, url).href,
      {
        method,
        body: typeof body === 'object' ? JSON.stringify(body) : body,
        headers: Object.entries(headers).filter(([, value]) => value !== undefined),
        signal,
      },
      { incoming: { socket: { remoteAddress: address } } },
    )
    for (const header of response.headers.getSetCookie()) {
      const { name, maxAge } = parseSetCookie(header)
      if (maxAge === 0) cookies.delete(name)
      else cookies.set(name, header.split(';')[0])
    }
    return response
  }

  const get = (path, headers) => send('GET', path, undefined, headers)
  const post = (path, body = {}, headers) => send('POST', path, body, headers)
  return {
    cookies,
    cookieHeader,
    send,
    get,
    post,
    signIn: (name = ANN.email, password = PASSWORD, remember = true) =>
      post('api/sign-in/password', { name, password, remember }),
    /** Returns the signed-in user, or null. */
    user: async () => (await readJson(get('api/session'))).user,
  }
}

/** Returns the JSON body of a response, or of a promise for one. */
export const readJson = async (response) => (await response).json()

/** Returns the failure code of a response, or else the `kind` of its outcome. */
export async function getOutcome(response) {
  const { kind, code } = await readJson(response)
  return code ?? kind
}

/** Like `createTestClient`, but over TCP to the instance on `port`, whatever the host in its `url`. */
export function createHttpClient({ url, port }, options) {
  function request(requestUrl, init) {
    const { pathname, search } = new URL(requestUrl)
    return fetch(`http://localhost:${port}${pathname}${search}`, { ...init, redirect: 'manual' })
  }
  return createTestClient({ request }, { url: `${url}/`, ...options })
}

/** Returns an HTTP client with a new session of `ADMIN`. */
export async function signInAsAdmin(portal) {
  const client = createHttpClient(portal)
  const outcome = await getOutcome(client.signIn(ADMIN.email, ADMIN.password))
  if (outcome !== 'signed-in') throw new Error(`Sign-in as ${ADMIN.email} failed with "${outcome}".`)
  return client
}
