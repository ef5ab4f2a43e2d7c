import { generateKeyPairSync, randomUUID } from 'node:crypto'
import Provider from 'oidc-provider'
import { listen } from '../../support/listen.ts'

/** The portal's client registration. The secret contains characters that need form encoding. */
export const CLIENT = { id: 'foyer', secret: 'a secret: with+odd/characters~' }

const SIGNING_KEY = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })

/** The claims of each account, by the name that is entered on the provider's page. */
const ACCOUNTS = {
  olga: { name: 'Ольга', email: 'Olga@example.com', email_verified: true, groups: ['staff', 'finance'] },
  guest: { name: 'Guest', email: 'guest@elsewhere.test', email_verified: true, groups: [] },
}

const LOGIN_PAGE = `<!doctype html><html lang="en"><title>Provider</title>
<form><label>Account <input name="account"></label><button>Continue</button> <button name="refuse" value="1">Refuse</button></form>`

const sendUnavailable = (_request, response) => response.writeHead(503).end()

/**
 * Starts npm's oidc-provider on loopback. Its login page takes an account name and no password. It responds with 503
 * until clients are registered, because a client's URL is often known only after the issuer's.
 */
export async function startProvider() {
  const accounts = structuredClone(ACCOUNTS)
  let handleRequest = sendUnavailable
  let failingPath
  let provider
  const { url: issuer, stop } = await listen((request, response) =>
    (request.url === failingPath ? sendUnavailable : handleRequest)(request, response),
  )

  /** `clients` and `options` are passed to oidc-provider. By default, only the userinfo endpoint has the claims. */
  function registerClients(clients, options) {
    provider = new Provider(issuer, {
      clients,
      jwks: { keys: [SIGNING_KEY] },
      cookies: { keys: [randomUUID()] },
      claims: {
        openid: ['sub', 'amr'],
        email: ['email', 'email_verified'],
        profile: ['name', 'groups', 'hd'],
      },
      findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
      ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
      pkce: { required: () => true },
      // The default dispatcher rejects private addresses, and the portal under test listens on loopback.
      fetch: (url, init) => fetch(url, { ...init, dispatcher: undefined, signal: undefined }),
      ...options,
      features: {
        devInteractions: { enabled: false },
        backchannelLogout: { enabled: true },
        ...options?.features,
      },
    })
    const handleProtocolRequest = provider.callback()
    handleRequest = (request, response) =>
      request.url.startsWith('/interaction/')
        ? handleInteraction(provider, accounts, request, response).catch((error) =>
            response.writeHead(400).end(error.message),
          )
        : handleProtocolRequest(request, response)
  }

  return {
    issuer,
    accounts,
    registerClients,
    /** Registers the portal at `url`, which has no trailing slash, as the client of its provider `acme`. */
    registerPortal: (url, options) =>
      registerClients(
        [
          {
            client_id: CLIENT.id,
            client_secret: CLIENT.secret,
            redirect_uris: [`${url}/api/sso/acme/callback`],
            backchannel_logout_uri: `${url}/api/sso/acme/backchannel-logout`,
          },
        ],
        options,
      ),
    /** Returns the `config` and `env` of a portal that uses this provider. `overrides` are keys of its `sso` entry. */
    getPortalOptions: (overrides, extraConfig = '') => ({
      config: `sso: ${JSON.stringify([{ id: 'acme', name: 'Acme ID', issuer, clientId: CLIENT.id, allow: 'everyone', groupsClaim: 'groups', ...overrides }])}\n${extraConfig}`,
      env: { FOYER_SSO_ACME_SECRET: CLIENT.secret },
    }),
    /** Sends the portal a back-channel logout for `account`. Rejects unless the portal accepts it. */
    sendLogout: async (account) => (await provider.Client.find(CLIENT.id)).backchannelLogout(account),
    /** Makes the endpoint at `path` respond with 503. With no argument, restores it. */
    breakPath: (path) => (failingPath = path),
    /** Keeps accepting connections, but never responds. */
    freeze: () => (handleRequest = () => {}),
    stop,
  }
}

async function handleInteraction(provider, accounts, request, response) {
  const { account: accountId, refuse } = Object.fromEntries(
    new URL(request.url, provider.issuer).searchParams,
  )
  if (refuse) return provider.interactionFinished(request, response, { error: 'access_denied' })
  if (!accountId) return response.writeHead(200, { 'content-type': 'text/html' }).end(LOGIN_PAGE)
  const { params } = await provider.interactionDetails(request, response)
  const grant = new provider.Grant({ accountId, clientId: params.client_id })
  grant.addOIDCScope(params.scope)
  await provider.interactionFinished(request, response, {
    login: { accountId, amr: accounts[accountId]?.amr },
    consent: { grantId: await grant.save() },
  })
}

/** Submits the provider's login page, which `page` must be showing. */
export async function signInAtProvider(page, account) {
  await page.getByLabel('Account', { exact: true }).fill(account)
  await page.getByRole('button', { name: 'Continue', exact: true }).click()
}

/** Follows `authorizationUrl` as `account` without a browser, and returns the callback URL. */
export async function visitProvider(authorizationUrl, account) {
  const cookies = new Map()
  let url = new URL(authorizationUrl)
  const { origin } = url
  while (url.origin === origin) {
    if (url.pathname.startsWith('/interaction/')) url.search = `account=${account}`
    const response = await fetch(url, {
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    })
    for (const header of response.headers.getSetCookie())
      cookies.set(header.split('=')[0], header.split(';')[0])
    if (!response.headers.has('location')) throw new Error(await response.text())
    url = new URL(response.headers.get('location'), url)
  }
  return url
}
