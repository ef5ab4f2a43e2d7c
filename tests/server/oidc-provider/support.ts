import { createHash, randomBytes } from 'node:crypto'
import { getRequestListener } from '@hono/node-server'
import { createLocalJWKSet, jwtVerify } from 'jose'
import { onTestFinished } from 'vitest'
import { listDueClientIds, sendDueLogouts } from '../../../src/server/oidc-provider/backchannel-logout.ts'
import { reconcileQueuedUsers } from '../../../src/server/oidc-provider/reconcile.ts'
import { listen } from '../../support/listen.ts'
import { createHttpClient, readJson } from '../support/client.ts'
import { createTestPortal } from '../support/harness.ts'

export const ISSUER = 'https://login.example.com/portal'
export const SECRETS = { wiki: 'secret-of-the-wiki-client', 'pay-roll': 'secret-of-the-payroll-client' }
export const REDIRECT_URIS = {
  wiki: 'https://wiki.example.org/callback',
  'pay-roll': 'https://payroll.example.net/callback',
  spa: 'https://spa.example.org/callback',
}
export const DEVICE_GRANT_TYPE = 'urn:ietf:params:oauth:grant-type:device_code'

const createConfig = (logoutUrl) => `
url: ${ISSUER}
trustedProxies: [127.0.0.1]
apps:
  - name: Wiki
    url: https://wiki.example.org
    groups: [staff]
    oidc:
      clientId: wiki
      redirectUris: [${REDIRECT_URIS.wiki}]
      postLogoutRedirectUris: [https://wiki.example.org/bye]
      backchannelLogoutUri: ${logoutUrl}
  - name: Payroll
    url: https://payroll.example.net
    groups: [finance]
    oidc: { clientId: pay-roll, redirectUris: [${REDIRECT_URIS['pay-roll']}] }
  - name: Dashboard
    url: https://spa.example.org
    oidc: { clientId: spa, public: true, redirectUris: [${REDIRECT_URIS.spa}, "http://127.0.0.1/callback"] }
  - name: Terminal
    url: https://cli.example.org
    groups: [staff]
    oidc: { clientId: cli, public: true, deviceFlow: true }
`

/** Returns the `Location` header of `response` as a URL. */
export const getLocation = (response) => new URL(response.headers.get('location'))

/** Starts a provider under a sub-path, a logout receiver, and a signed-in browser of a user in the group `staff`. */
export async function createTestProvider({ config = '' } = {}) {
  const receiver = { status: 200, tokens: [] }
  const logoutServer = await listen(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString()
    receiver.tokens.push(new URLSearchParams(body).get('logout_token'))
    response.writeHead(receiver.status).end()
  })
  onTestFinished(logoutServer.stop)

  const instance = await startInstance({ config: createConfig(`${logoutServer.url}/logout`) + config })
  const user = await instance.portal.addUser({ groups: ['staff'] })
  await instance.browser.signIn()
  return {
    ...instance,
    user,
    receiver,
    /** Starts another instance on the same database. Its browser has the same cookies. */
    async addInstance() {
      const second = await startInstance({ baseDirectory: instance.portal.baseDirectory })
      instance.browser.cookies.forEach((cookie, name) => second.browser.cookies.set(name, cookie))
      return second
    },
  }
}

async function startInstance(options) {
  const env = { FOYER_APP_WIKI_SECRET: SECRETS.wiki, FOYER_APP_PAY_ROLL_SECRET: SECRETS['pay-roll'] }
  const portal = await createTestPortal({ ...options, env })
  const { port, stop, url } = await listen(
    getRequestListener(portal.app.fetch, { overrideGlobalObjects: false }),
  )
  onTestFinished(stop)
  const createBrowser = () => createHttpClient({ url: ISSUER, port })
  const browser = createBrowser()

  /** Posts a form to `oidc/ENDPOINT` as `clientId`, and returns the status with the fields of the response. */
  async function postForm(endpoint, fields, clientId = 'wiki', secret = SECRETS[clientId]) {
    const response = await fetch(`${url}/portal/oidc/${endpoint}`, {
      method: 'POST',
      headers: secret ? { authorization: `Basic ${btoa(`${clientId}:${secret}`)}` } : {},
      body: toQuery({ ...fields, client_id: secret ? undefined : clientId }),
    })
    const isJson = response.headers.get('content-type')?.includes('json')
    return { status: response.status, ...(isJson && (await response.json())) }
  }

  /** Sends an authorization request with PKCE. An undefined value in `parameters` removes that default. */
  async function authorize(parameters = {}, client = browser) {
    const { client_id: clientId = 'wiki' } = parameters
    const verifier = randomBytes(32).toString('base64url')
    const query = toQuery({
      client_id: clientId,
      redirect_uri: REDIRECT_URIS[clientId],
      response_type: 'code',
      scope: 'openid profile email groups',
      state: 'state-1',
      code_challenge: createHash('sha256').update(verifier).digest('base64url'),
      code_challenge_method: 'S256',
      ...parameters,
    })
    const response = await client.get(`oidc/authorize?${query}`)
    const location = response.headers.has('location') ? getLocation(response) : undefined
    const result = Object.fromEntries(location?.searchParams ?? [])
    return { response, location, page: location?.href.split('?')[0], query, clientId, verifier, result }
  }

  /** Redeems the code of `authorization`, which `authorize` returned. */
  const redeemCode = ({ result, verifier, query, clientId }, fields = {}, redeemingClientId = clientId) =>
    postForm(
      'token',
      {
        grant_type: 'authorization_code',
        code: result.code,
        code_verifier: verifier,
        redirect_uri: query.get('redirect_uri'),
        ...fields,
      },
      redeemingClientId,
    )

  const fetchKeys = () => readJson(browser.get('oidc/jwks'))
  const fetchUserinfo = (accessToken, headers) =>
    fetch(`${url}/portal/oidc/userinfo`, { headers: { authorization: `Bearer ${accessToken}`, ...headers } })

  return {
    portal,
    url,
    browser,
    createBrowser,
    postForm,
    authorize,
    redeemCode,
    fetchKeys,
    fetchUserinfo,
    obtainTokens: async (parameters, client) => redeemCode(await authorize(parameters, client)),
    refreshTokens: (token, clientId) =>
      postForm('token', { grant_type: 'refresh_token', refresh_token: token }, clientId),
    isAccepted: async (accessToken) => (await fetchUserinfo(accessToken)).status === 200,
    /** Verifies the signature, issuer and audience of a JWT, and returns its claims. */
    async verifyJwt(jwt, audience = 'wiki') {
      return (await jwtVerify(jwt, createLocalJWKSet(await fetchKeys()), { issuer: ISSUER, audience }))
        .payload
    },
    /** Runs one iteration of the job that sends back-channel logouts. */
    async runLogoutJob() {
      await reconcileQueuedUsers(portal)
      for (const clientId of await listDueClientIds(portal.db)) await sendDueLogouts(portal, clientId)
    },
  }
}

/** Returns `fields` as a query, without the undefined ones. */
export const toQuery = (fields) =>
  new URLSearchParams(Object.entries(fields).filter(([, value]) => value !== undefined))
