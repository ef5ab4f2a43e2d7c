import { decodeJwt, decodeProtectedHeader } from 'jose'
import { describe, expect, test } from 'vitest'
import { getAuthenticationClaims, getUserClaims } from '../../../src/server/oidc-provider/claims.ts'
import { MAX_GRANTS } from '../../../src/server/oidc-provider/grants.ts'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../src/server/runtime/clock.ts'
import { shiftClock } from '../support/clock.ts'
import { ANN, createTestPortal, readJson } from '../support/harness.ts'
import { createTestProvider, getLocation, ISSUER, REDIRECT_URIS, SECRETS, toQuery } from './support.ts'

const INVALID_GRANT = { status: 400, error: 'invalid_grant' }

describe('the code flow', () => {
  test('publishes URLs under the issuer, whether or not the proxy strips the base path', async () => {
    const { url } = await createTestProvider()
    for (const basePath of ['/portal', '']) {
      const metadata = await readJson(fetch(`${url}${basePath}/.well-known/openid-configuration`))
      expect(metadata).toMatchObject({
        issuer: ISSUER,
        authorization_endpoint: `${ISSUER}/oidc/authorize`,
        end_session_endpoint: `${ISSUER}/oidc/end-session`,
        jwks_uri: `${ISSUER}/oidc/jwks`,
        response_types_supported: ['code'],
        code_challenge_methods_supported: ['S256'],
        backchannel_logout_session_supported: true,
      })
    }
  })

  test('has no endpoint without an OIDC app', async () => {
    const portal = await createTestPortal()
    expect((await portal.browser().post('oidc/token')).status).toBe(404)
  })

  test('returns the claims of the requested scopes in the ID token and at userinfo', async () => {
    const op = await createTestProvider()
    const authorization = await op.authorize({ nonce: 'nonce-1', unknown_parameter: 'ignored' })
    expect(authorization.page).toBe(REDIRECT_URIS.wiki)
    expect(authorization.result).toMatchObject({ state: 'state-1', iss: ISSUER })
    expect(authorization.response.headers.getSetCookie()).toEqual([])

    const tokens = await op.redeemCode(authorization)
    const claims = {
      sub: op.user.id,
      name: ANN.name,
      preferred_username: ANN.username,
      email: ANN.email,
      email_verified: true,
      groups: ['staff'],
    }
    expect(await op.verifyJwt(tokens.id_token)).toMatchObject({
      ...claims,
      nonce: 'nonce-1',
      amr: ['pwd'],
      auth_time: expect.any(Number),
      sid: expect.any(String),
    })
    expect(await readJson(op.fetchUserinfo(tokens.access_token))).toEqual(claims)

    const minimal = await op.obtainTokens({ scope: 'openid unknown' })
    expect(decodeJwt(minimal.id_token)).not.toHaveProperty('email')
    expect(await readJson(op.fetchUserinfo(minimal.access_token))).toEqual({ sub: op.user.id })

    const stored = JSON.stringify(await op.portal.db.selectFrom('oidcToken').selectAll().execute())
    for (const secret of [authorization.result.code, tokens.access_token, tokens.refresh_token])
      expect(stored).not.toContain(secret)
  })

  test('accepts client_secret_post, a POST request, form_post, and no PKCE from a confidential client', async () => {
    const op = await createTestProvider()
    const { query, result } = await op.authorize({
      code_challenge: undefined,
      code_challenge_method: undefined,
    })
    const fields = { grant_type: 'authorization_code', code: result.code, redirect_uri: REDIRECT_URIS.wiki }
    const tokens = await op.postForm('token', { ...fields, client_secret: SECRETS.wiki }, 'wiki', '')
    expect(tokens.status).toBe(200)

    const posted = await op.createBrowser().post('oidc/authorize', `${query}`)
    expect(getLocation(posted).href).toBe(`${ISSUER}/oidc/authorize?${query}`)

    const { response } = await op.authorize({ response_mode: 'form_post' })
    expect(await response.text()).toContain(`action="${REDIRECT_URIS.wiki}"`)
    expect(response.headers.get('content-security-policy')).toContain("'sha256-")
  })

  test("allows a public client's origin by CORS, and any loopback port", async () => {
    const op = await createTestProvider()
    const { access_token } = await op.obtainTokens({
      client_id: 'spa',
      redirect_uri: 'http://127.0.0.1:51234/callback',
    })
    const origin = 'https://spa.example.org'
    const userinfo = await op.fetchUserinfo(access_token, { origin })
    expect(userinfo.headers.get('access-control-allow-origin')).toBe(origin)
    expect((await op.fetchUserinfo(access_token, { origin: 'https://other.example' })).ok).toBe(false)

    const { result, verifier } = await op.authorize({ client_id: 'spa' })
    const body = toQuery({
      grant_type: 'authorization_code',
      client_id: 'spa',
      code: result.code,
      code_verifier: verifier,
    })
    const response = await fetch(`${op.url}/portal/oidc/token`, { method: 'POST', headers: { origin }, body })
    expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([200, origin])
  })

  test('continues on a second instance, with the same keys', async () => {
    const op = await createTestProvider()
    const second = await op.addInstance()
    const [keys, secondKeys] = await Promise.all([op.fetchKeys(), second.fetchKeys()])
    expect(secondKeys).toEqual(keys)
    const tokens = await second.redeemCode(await op.authorize())
    expect((await op.verifyJwt(tokens.id_token)).sub).toBe(op.user.id)
    await second.browser.post('api/sign-out')
    expect(await op.isAccepted(tokens.access_token)).toBe(false)
  })

  test('limits the grants of one user and app', async () => {
    const op = await createTestProvider()
    for (let index = 0; index <= MAX_GRANTS; index++) await op.authorize()
    expect(await op.portal.db.selectFrom('oidcGrant').select('id').execute()).toHaveLength(MAX_GRANTS)
  })
})

describe('the negative cases of the Basic OP profile', () => {
  test('shows an error page, and never redirects to an unregistered URI', async () => {
    const op = await createTestProvider()
    for (const [parameters, reason] of [
      [{ redirect_uri: 'https://other.example/callback' }, 'redirect-uri'],
      [{ redirect_uri: `${REDIRECT_URIS.wiki}?added=1` }, 'redirect-uri'],
      [{ redirect_uri: `${REDIRECT_URIS.wiki}/../other` }, 'redirect-uri'],
      [{ redirect_uri: REDIRECT_URIS.spa, response_type: undefined }, 'redirect-uri'],
      [{ redirect_uri: undefined }, 'invalid-request'],
      [{ client_id: 'unknown', redirect_uri: REDIRECT_URIS.wiki }, 'unknown-client'],
    ])
      expect((await op.authorize(parameters)).location.href).toBe(`${ISSUER}/app-error?reason=${reason}`)
  })

  test('returns the error of an invalid request to the client', async () => {
    const op = await createTestProvider()
    for (const [parameters, error] of [
      [{ response_type: undefined }, 'invalid_request'],
      [{ response_type: 'none' }, 'unsupported_response_type'],
      [{ scope: 'unknown' }, 'invalid_scope'],
      [{ prompt: 'none login' }, 'invalid_request'],
      [{ max_age: '-1' }, 'invalid_request'],
      [{ code_challenge_method: 'plain' }, 'invalid_request'],
      [{ client_id: 'spa', code_challenge: undefined, code_challenge_method: undefined }, 'invalid_request'],
      [{ id_token_hint: 'not.a.token' }, 'invalid_request'],
      [{ request: 'eyJhbGciOiJub25lIn0.e30.' }, 'request_not_supported'],
    ])
      expect((await op.authorize(parameters)).result, JSON.stringify(parameters)).toMatchObject({
        error,
        state: 'state-1',
      })
  })

  test("refuses a wrong verifier, redirect URI or secret, another client's code, and an expired code", async () => {
    const op = await createTestProvider()
    const authorization = await op.authorize()
    for (const fields of [
      { code_verifier: 'a'.repeat(43) },
      { code_verifier: undefined },
      { redirect_uri: REDIRECT_URIS.spa },
      { code: 'unknown' },
    ])
      expect(await op.redeemCode(authorization, fields)).toMatchObject(INVALID_GRANT)
    for (const clientId of ['pay-roll', 'spa'])
      expect(await op.redeemCode(authorization, {}, clientId)).toMatchObject(INVALID_GRANT)
    for (const secret of [SECRETS['pay-roll'], '']) {
      const fields = { grant_type: 'authorization_code', code: authorization.result.code }
      expect(await op.postForm('token', fields, 'wiki', secret)).toMatchObject({
        status: 401,
        error: 'invalid_client',
      })
    }
    shiftClock(61_000)
    expect(await op.redeemCode(authorization)).toMatchObject(INVALID_GRANT)
  })

  test('refuses a reused code, and revokes only the tokens that it issued', async () => {
    const op = await createTestProvider()
    const unrelated = await op.obtainTokens()
    const authorization = await op.authorize()
    const tokens = await op.redeemCode(authorization)
    expect(await op.redeemCode(authorization)).toMatchObject(INVALID_GRANT)
    expect(await op.isAccepted(tokens.access_token)).toBe(false)
    expect(await op.refreshTokens(tokens.refresh_token)).toMatchObject(INVALID_GRANT)
    expect(await op.isAccepted(unrelated.access_token)).toBe(true)
  })

  test('redeems a code once among concurrent requests to two instances', async () => {
    const op = await createTestProvider()
    const second = await op.addInstance()
    await second.fetchKeys()
    const authorization = await op.authorize()
    const results = await Promise.all(
      [op, second, op, second].map((instance) => instance.redeemCode(authorization)),
    )
    expect(results.map(({ status }) => status).sort()).toEqual([200, 400, 400, 400])
  })

  test('rotates a refresh token, and revokes its successors when it is replayed', async () => {
    const op = await createTestProvider()
    const first = await op.obtainTokens()
    expect(await op.refreshTokens(first.refresh_token, 'spa')).toMatchObject(INVALID_GRANT)
    const second = await op.refreshTokens(first.refresh_token)
    expect(await op.isAccepted(second.access_token)).toBe(true)
    expect(await op.refreshTokens(first.refresh_token)).toMatchObject(INVALID_GRANT)
    expect(await op.refreshTokens(second.refresh_token)).toMatchObject(INVALID_GRANT)
    expect(await op.isAccepted(second.access_token)).toBe(false)
  })

  test('answers malformed requests with a client error in JSON, whatever they accept', async () => {
    const op = await createTestProvider()
    const headers = { accept: 'text/html, */*; q=0.2' }
    for (const endpoint of ['token', 'introspect', 'revoke', 'device-authorization', 'userinfo'])
      for (const body of [
        '{}',
        toQuery({ client_id: 'spa\0' }),
        toQuery({ client_id: 'a'.repeat(60_000) }),
      ]) {
        const response = await fetch(`${op.url}/oidc/${endpoint}`, { method: 'POST', headers, body })
        expect([400, 401]).toContain(response.status)
        expect(await response.json()).toHaveProperty('error')
      }
    expect((await fetch(`${op.url}/oidc/jwks`, { method: 'HEAD' })).status).toBe(200)
    expect((await op.obtainTokens({ nonce: 'null \0 byte' })).status).toBe(200)
  })

  test('accepts only an unexpired access token at userinfo', async () => {
    const op = await createTestProvider()
    const tokens = await op.obtainTokens()
    for (const token of [tokens.refresh_token, tokens.id_token, 'unknown'])
      expect((await op.fetchUserinfo(token)).status).toBe(401)
    shiftClock(HOUR_MS)
    expect(await op.isAccepted(tokens.access_token)).toBe(false)
    expect(await op.isAccepted((await op.refreshTokens(tokens.refresh_token)).access_token)).toBe(true)
  })
})

describe('sign-in', () => {
  test('leads through the form, which names the app, and stores nothing before it', async () => {
    const op = await createTestProvider()
    const browser = op.createBrowser()
    expect((await op.authorize({ prompt: 'none' }, browser)).result.error).toBe('login_required')
    const { page, result } = await op.authorize({ login_hint: ANN.email }, browser)
    expect(page).toBe(`${ISSUER}/login`)
    expect(result).toEqual({ next: expect.any(String), login_hint: ANN.email })
    expect(await op.portal.db.selectFrom('oidcToken').selectAll().execute()).toEqual([])
    const { destination } = await readJson(browser.get(`api/destination?${toQuery({ next: result.next })}`))
    expect(destination).toMatchObject({ name: 'Wiki', url: result.next })
    await browser.signIn()
    expect(getLocation(await browser.get(result.next)).searchParams.has('code')).toBe(true)
  })

  test.each([{ prompt: 'login' }, { prompt: 'select_account' }, { max_age: '0' }, { max_age: '30' }])(
    '%o requires a new sign-in, which keeps earlier tokens valid',
    async (parameters) => {
      const op = await createTestProvider()
      const earlier = await op.obtainTokens({ max_age: '30', prompt: 'consent' })
      shiftClock(MINUTE_MS)
      const authorization = await op.authorize(parameters)
      const { next, reauthenticate } = authorization.result
      expect(reauthenticate).toBe('1')
      expect(getLocation(await op.browser.get(next)).pathname).toBe('/portal/login')

      await op.browser.signIn()
      const result = Object.fromEntries(getLocation(await op.browser.get(next)).searchParams)
      const { id_token } = await op.redeemCode({ ...authorization, result })
      expect(decodeJwt(id_token).auth_time).toBeGreaterThan(decodeJwt(earlier.id_token).auth_time)
      expect(await op.isAccepted(earlier.access_token)).toBe(true)
    },
  )

  test('never returns another user than id_token_hint names', async () => {
    const op = await createTestProvider()
    const { id_token: id_token_hint } = await op.obtainTokens()
    expect((await op.authorize({ id_token_hint, prompt: 'none' })).result).toHaveProperty('code')

    await op.portal.addUser({ email: 'bob@example.com', username: 'bob', groups: ['staff'] })
    await op.browser.signIn('bob@example.com')
    expect((await op.authorize({ id_token_hint, prompt: 'none' })).result.error).toBe('login_required')
    const { result } = await op.authorize({ id_token_hint })
    await op.browser.signIn('bob@example.com')
    expect(getLocation(await op.browser.get(result.next)).searchParams.get('error')).toBe('login_required')
  })

  test("refuses a user outside the app's groups, and audits it", async () => {
    const op = await createTestProvider()
    expect((await op.authorize({ client_id: 'pay-roll' })).page).toBe(`${ISSUER}/not-permitted`)
    expect((await op.authorize({ client_id: 'pay-roll', prompt: 'none' })).result.error).toBe('access_denied')
    await op.authorize()
    await op.authorize()
    const query = op.portal.db.selectFrom('audit').select(['event', 'detail']).where('event', 'like', 'app-%')
    expect(await query.orderBy('id').execute()).toEqual([
      { event: 'app-refused', detail: 'Payroll' },
      { event: 'app-sign-in', detail: 'Wiki' },
    ])
  })
})

test('introspection and revocation apply to the clients that may see the token', async () => {
  const op = await createTestProvider()
  const tokens = await op.obtainTokens({ client_id: 'spa' })
  const introspect = (token, clientId) => op.postForm('introspect', { token }, clientId)
  expect(await introspect(tokens.access_token, 'wiki')).toMatchObject({
    active: true,
    sub: op.user.id,
    client_id: 'spa',
  })
  expect((await introspect(tokens.refresh_token, 'spa')).active).toBe(true)
  expect((await introspect(tokens.refresh_token, 'wiki')).active).toBe(false)
  for (const clientId of ['pay-roll', 'cli'])
    expect((await introspect(tokens.access_token, clientId)).active).toBe(false)

  await op.postForm('revoke', { token: tokens.access_token }, 'wiki')
  expect(await op.isAccepted(tokens.access_token)).toBe(true)
  await op.postForm('revoke', { token: tokens.access_token }, 'spa')
  expect(await op.isAccepted(tokens.access_token)).toBe(false)

  const refreshed = await op.refreshTokens(tokens.refresh_token, 'spa')
  expect(await op.isAccepted(refreshed.access_token)).toBe(true)
  await op.postForm('revoke', { token: refreshed.refresh_token }, 'spa')
  expect(await op.isAccepted(refreshed.access_token)).toBe(false)
})

test('stores signing keys encrypted, publishes a new one a day early, and keeps the old one for 30 days', async () => {
  const op = await createTestProvider()
  const listKeyIds = async () => (await op.fetchKeys()).keys.map(({ kid }) => kid)
  async function getSigningKeyId() {
    await op.browser.signIn()
    return decodeProtectedHeader((await op.obtainTokens()).id_token).kid
  }
  const [oldKey] = (await op.fetchKeys()).keys
  expect(oldKey).not.toHaveProperty('d')
  const { encryptedKey } = await op.portal.db.selectFrom('oidcKey').selectAll().executeTakeFirst()
  expect(Buffer.from(encryptedKey, 'hex').includes(oldKey.n)).toBe(false)

  shiftClock(91 * DAY_MS)
  const [, newKeyId] = await listKeyIds()
  expect(newKeyId).toBeDefined()
  expect(await getSigningKeyId()).toBe(oldKey.kid)
  shiftClock(DAY_MS + MINUTE_MS)
  expect(await getSigningKeyId()).toBe(newKeyId)
  expect(await listKeyIds()).toEqual([newKeyId, oldKey.kid])
  shiftClock(30 * DAY_MS)
  expect(await listKeyIds()).toEqual([newKeyId])
})

test.each([
  [{ source: 'directory', email: 'ann@directory.invalid' }, {}, false],
  [{ source: 'directory' }, {}, true],
  [{ source: 'sso:corp' }, {}, true],
  [{ source: 'sso:corp' }, { emailClaim: 'upn' }, false],
  [{ source: 'sso:corp' }, { emailClaim: 'upn', trustEmail: true }, true],
])('email_verified of %o with provider %o is %s', (user, provider, expected) => {
  const claims = getUserClaims({ sso: [{ id: 'corp', ...provider }] }, { ...ANN, ...user })
  expect(claims.email_verified).toBe(expected)
})

test.each([
  ['directory', false, ['pwd']],
  ['totp', true, ['pwd', 'otp', 'mfa']],
  ['passkey', true, ['pop', 'mfa']],
  ['sso:corp', false, undefined],
])('amr of the method %s', (method, secondFactor, amr) => {
  expect(getAuthenticationClaims({ method, secondFactor })).toEqual({ amr, authTime: undefined })
})
