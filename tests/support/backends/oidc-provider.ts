import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { text } from 'node:stream/consumers'
import Provider from 'oidc-provider'
import { listen } from '../listen.ts'
import { ACCOUNT } from './account.ts'
import { handleCors } from './mock-apis.ts'

const LOGIN_PAGE = `<form method="post"><label>Account <input name="email"></label>
  <label>Secret <input name="password"></label><button>Enter</button></form>`

/**
 * Starts oidc-provider with one public client, the site at `siteUrl`, and an API that accepts its tokens.
 * Its pages are replaced, because the built-in ones accept any password and load a font from another site.
 */
export async function startOidcProvider(siteUrl, { refresh = true } = {}) {
  const issuer = await listen()
  const provider = new Provider(issuer.url, {
    clients: [
      {
        client_id: 'portal',
        token_endpoint_auth_method: 'none',
        grant_types: ['authorization_code', 'refresh_token'],
        redirect_uris: [`${siteUrl}/login`],
        post_logout_redirect_uris: [`${siteUrl}/signed-out`],
      },
    ],
    jwks: {
      keys: [generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' })],
    },
    cookies: { keys: [randomUUID()] },
    claims: { profile: ['name', 'groups'], email: ['email'] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({ sub, name: 'Member', email: ACCOUNT.email, groups: ['finance'] }),
    }),
    issueRefreshToken: () => refresh,
    clientBasedCORS: (_, origin) => origin === new URL(siteUrl).origin,
    ttl: {
      AccessToken: 3600,
      IdToken: 3600,
      Interaction: 600,
      Grant: 3600,
      Session: 3600,
      RefreshToken: 3600,
    },
    features: {
      devInteractions: { enabled: false },
      revocation: { enabled: true, allowedPolicy: () => true },
      rpInitiatedLogout: {
        logoutSource(context, form) {
          context.body = `${form}<button form="op.logoutForm" name="logout" value="yes">Leave</button>`
        },
      },
    },
  })

  async function handleInteraction(request, response) {
    if (request.method === 'GET')
      return response.setHeader('content-type', 'text/html; charset=utf-8').end(LOGIN_PAGE)
    const form = new URLSearchParams(await text(request))
    if (form.get('email') !== ACCOUNT.email || form.get('password') !== ACCOUNT.password)
      return provider.interactionFinished(request, response, { error: 'access_denied' })
    const grant = new provider.Grant({ accountId: 'member', clientId: 'portal' })
    grant.addOIDCScope('openid profile email')
    const result = { login: { accountId: 'member' }, consent: { grantId: await grant.save() } }
    await provider.interactionFinished(request, response, result)
  }

  const handleProtocolRequest = provider.callback()
  issuer.server.on('request', (request, response) =>
    (request.url.startsWith('/interaction/') ? handleInteraction : handleProtocolRequest)(request, response),
  )

  const api = await listen(async (request, response) => {
    if (handleCors(request, response)) return
    const token = await provider.AccessToken.find(
      request.headers.authorization?.replace('Bearer ', '') ?? '-',
    )
    response.writeHead(token ? 200 : 401).end()
  })

  const issued = { access: [], other: [] }
  provider.on('access_token.saved', (token) => issued.access.push(token))
  provider.on('refresh_token.saved', (token) => issued.other.push(token))
  provider.on('grant.saved', (grant) => issued.other.push(grant))
  const destroyAll = (models) => Promise.all(models.map((model) => model.destroy()))

  return {
    issuer: issuer.url,
    api: api.url,
    expireAccessTokens: () => destroyAll(issued.access),
    expireSession: () => destroyAll([...issued.access, ...issued.other]),
    stop: () => Promise.all([issuer.stop(), api.stop()]),
  }
}
