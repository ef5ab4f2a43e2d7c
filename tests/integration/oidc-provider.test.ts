// The built server, driven by an independent client library, with changes made by another process.
import { decodeJwt } from 'jose'
import * as oauth from 'oauth4webapi'
import { expect, onTestFinished, test } from 'vitest'
import { signInAsAdmin } from '../server/support/client.ts'
import { ADMIN, startPortal } from '../server/support/portal.ts'
import { listen } from '../support/listen.ts'

const CLIENT = { client_id: 'wiki' }
const CLIENT_SECRET = 'secret of the wiki: 100% +/='
const REDIRECT_URI = 'https://wiki.example.org/callback'
const HTTP_OPTIONS = { [oauth.allowInsecureRequests]: true }

const createConfig = (logoutUrl) => `
apps:
  - name: Wiki
    url: https://wiki.example.org
    oidc: { clientId: wiki, redirectUris: [${REDIRECT_URI}], backchannelLogoutUri: ${logoutUrl} }`

test('does not start without a client secret', async () => {
  await expect(startPortal({ config: createConfig(REDIRECT_URI) })).rejects.toThrow(
    'Set FOYER_APP_WIKI_SECRET',
  )
})

test('tokens survive a restart, and a logout follows a reset by the CLI while the server is down', async () => {
  const logoutTokens = []
  const receiver = await listen(async (request, response) => {
    logoutTokens.push(new URLSearchParams(`${Buffer.concat(await request.toArray())}`).get('logout_token'))
    response.end()
  })
  onTestFinished(receiver.stop)
  const portal = await startPortal({
    config: createConfig(receiver.url),
    env: { FOYER_APP_WIKI_SECRET: CLIENT_SECRET },
  })
  onTestFinished(portal.stop)

  const issuer = new URL(portal.url)
  const server = await oauth.processDiscoveryResponse(
    issuer,
    await oauth.discoveryRequest(issuer, HTTP_OPTIONS),
  )
  const verifier = oauth.generateRandomCodeVerifier()
  const query = new URLSearchParams({
    ...CLIENT,
    redirect_uri: REDIRECT_URI,
    response_type: 'code',
    scope: 'openid email',
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
  })
  const redirect = await (await signInAsAdmin(portal)).get(`${server.authorization_endpoint}?${query}`)
  const parameters = oauth.validateAuthResponse(server, CLIENT, new URL(redirect.headers.get('location')))
  const authentication = oauth.ClientSecretBasic(CLIENT_SECRET)
  const response = await oauth.authorizationCodeGrantRequest(
    server,
    CLIENT,
    authentication,
    parameters,
    REDIRECT_URI,
    verifier,
    HTTP_OPTIONS,
  )
  const tokens = await oauth.processAuthorizationCodeResponse(server, CLIENT, response, {
    requireIdToken: true,
  })
  const { sid, email } = oauth.getValidatedIdTokenClaims(tokens)
  expect(email).toBe(ADMIN.email)
  const getUserinfoStatus = async () =>
    (await oauth.userInfoRequest(server, CLIENT, tokens.access_token, HTTP_OPTIONS)).status

  await portal.restart()
  await oauth.validateApplicationLevelSignature(server, response, HTTP_OPTIONS)
  expect(await getUserinfoStatus()).toBe(200)

  expect(await portal.halt()).toBe(0)
  await portal.command(['user', 'reset', ADMIN.email, '--factors'])
  await portal.start()
  expect(await getUserinfoStatus()).toBe(401)
  await expect
    .poll(() => logoutTokens.map((token) => decodeJwt(token).sid), { timeout: 15_000 })
    .toEqual([sid])
  expect(portal.output).not.toMatch(/oidc-provider|"level":"(warn|error)"/)
})
