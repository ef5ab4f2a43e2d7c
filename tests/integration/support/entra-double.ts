import { randomUUID } from 'node:crypto'
import { once } from 'node:events'
import { createServer as createHttpServer } from 'node:http'
import { createServer as createHttpsServer } from 'node:https'
import { text as readText } from 'node:stream/consumers'
import { exportJWK, generateKeyPair, SignJWT } from 'jose'

const TENANT_ID = '11111111-2222-3333-4444-555555555555'
const CLIENT = {
  id: 'aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee',
  secret: 'Q8~client.secret_of-the-double-0123456789',
}
const SMTP_SCOPE = 'https://outlook.office365.com/.default'
const KEY_PAIR = await generateKeyPair('RS256')

/** The claims of a v2.0 ID token. Entra ID sends no `email_verified`, and `auth_time` only as an optional claim. */
const DEFAULT_CLAIMS = {
  sub: 'pairwise-subject',
  tid: TENANT_ID,
  ver: '2.0',
  name: 'Ann Lee',
  preferred_username: 'ann@example.com',
  roles: ['staff'],
}

/**
 * Starts a test double of the Microsoft identity platform on loopback, modeled on its documentation. It is not the real
 * service. Tests change `claims` and `faults` to produce the tokens and failures of other providers too.
 *
 * @param tls `key` and `cert`, to serve HTTPS.
 */
export async function startEntraDouble(tls) {
  const server = (tls ? createHttpsServer(tls) : createHttpServer()).listen(0, '127.0.0.1')
  await once(server, 'listening')
  const baseUrl = `${tls ? 'https' : 'http'}://127.0.0.1:${server.address().port}/${TENANT_ID}`
  const issuer = `${baseUrl}/v2.0`
  const tokenUrl = `${baseUrl}/oauth2/v2.0/token`
  const claims = { ...DEFAULT_CLAIMS }
  const faults = { algorithm: 'RS256', clockSkewSeconds: 0, failingPath: undefined, signingKey: undefined }
  const noncesByCode = new Map()
  const accessToken = randomUUID()

  const getEpochSeconds = () => Math.floor(Date.now() / 1000) + faults.clockSkewSeconds

  function signToken(payload) {
    const now = getEpochSeconds()
    const key = faults.algorithm === 'HS256' ? Buffer.from(CLIENT.secret) : KEY_PAIR.privateKey
    return new SignJWT({ iss: issuer, aud: CLIENT.id, iat: now, nbf: now, exp: now + 3600, ...payload })
      .setProtectedHeader({ alg: faults.algorithm, kid: 'key-1' })
      .sign(faults.signingKey ?? key)
  }

  async function handleTokenRequest(request) {
    const form = Object.fromEntries(new URLSearchParams(await readText(request)))
    const [clientId, clientSecret] = request.headers.authorization
      ? atob(request.headers.authorization.slice('Basic '.length)).split(':').map(decodeURIComponent)
      : [form.client_id, form.client_secret]
    if (clientId !== CLIENT.id || clientSecret !== CLIENT.secret)
      return { error: 'invalid_client', error_description: 'AADSTS7000215: Invalid client secret provided.' }
    const tokens = { token_type: 'Bearer', expires_in: 3599, access_token: accessToken }
    if (form.grant_type === 'client_credentials')
      return form.scope === SMTP_SCOPE ? tokens : { error: 'invalid_scope' }
    const nonce = noncesByCode.get(form.code)
    if (!noncesByCode.delete(form.code)) return { error: 'invalid_grant' }
    return { ...tokens, id_token: await signToken({ ...claims, nonce }) }
  }

  const handlers = {
    '/v2.0/.well-known/openid-configuration': () => ({
      issuer,
      authorization_endpoint: `${baseUrl}/oauth2/v2.0/authorize`,
      token_endpoint: tokenUrl,
      userinfo_endpoint: `${baseUrl}/userinfo`,
      jwks_uri: `${baseUrl}/discovery/v2.0/keys`,
      id_token_signing_alg_values_supported: [faults.algorithm],
    }),
    '/oauth2/v2.0/token': handleTokenRequest,
    '/discovery/v2.0/keys': async () => ({
      keys: [{ ...(await exportJWK(KEY_PAIR.publicKey)), kid: 'key-1', use: 'sig' }],
    }),
    // The real endpoint has no groups or roles either.
    '/userinfo': () => ({ sub: claims.sub, name: claims.name }),
  }

  server.on('request', async (request, response) => {
    const path = request.url.slice(TENANT_ID.length + 1)
    if (path === faults.failingPath) return request.socket.destroy()
    if (!handlers[path]) return response.writeHead(404).end()
    const body = await handlers[path](request)
    const headers = {
      'content-type': 'application/json',
      date: new Date(getEpochSeconds() * 1000).toUTCString(),
    }
    response.writeHead(body.error ? 400 : 200, headers).end(JSON.stringify(body))
  })

  return {
    port: server.address().port,
    client: CLIENT,
    tokenUrl,
    accessToken,
    claims,
    faults,
    signToken,
    /** Returns the `config` and `env` of a portal whose provider `entra` is this double. */
    getPortalOptions: (overrides) => ({
      config: `sso: ${JSON.stringify([{ id: 'entra', name: 'Entra', issuer, clientId: CLIENT.id, allow: 'everyone', emailClaim: 'preferred_username', groupsClaim: 'roles', ...overrides }])}\n`,
      env: { FOYER_SSO_ENTRA_SECRET: CLIENT.secret },
    }),
    /** Approves `authorizationUrl` with no user interaction, as a provider with a session does. Returns the callback URL. */
    authorize(authorizationUrl) {
      const { redirect_uri, state, nonce } = Object.fromEntries(new URL(authorizationUrl).searchParams)
      const code = randomUUID()
      noncesByCode.set(code, nonce)
      return `${redirect_uri}?${new URLSearchParams({ code, state })}`
    },
    async stop() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
