import { decodeJwt } from 'jose'
import { ADMIN, startPortal } from '../../server/support/portal.ts'
import {
  expect,
  expectAccessible,
  getNameField,
  getPasswordField,
  getSignInButton,
  signIn,
  skipBackdrop,
  test,
} from '../../support/browser.ts'
import { listen } from '../../support/listen.ts'
import { getButton } from './support.ts'

const CLIENT_SECRET = 'the secret of the wiki'
const DEVICE_GRANT_TYPE = 'urn:ietf:params:oauth:grant-type:device_code'

let portal, app

test.beforeAll(async () => {
  app = await listen((_request, response) => response.end('App'))
  portal = await startPortal({
    config: `
apps:
  - name: Wiki
    url: ${app.url}
    oidc: { clientId: wiki, redirectUris: ["${app.url}/callback"], postLogoutRedirectUris: ["${app.url}/goodbye"] }
  - { name: Deploy CLI, url: "https://deploy.example.org", oidc: { clientId: cli, public: true, deviceFlow: true } }`,
    env: { FOYER_APP_WIKI_SECRET: CLIENT_SECRET },
  })
})
test.afterAll(() => Promise.all([portal.stop(), app.stop()]))
test.beforeEach(({ context }) => skipBackdrop(context))

const buildEndpointUrl = (name, query) => `${portal.url}/oidc/${name}?${new URLSearchParams(query)}`

const buildAuthorizationUrl = (query) =>
  buildEndpointUrl('authorize', {
    client_id: 'wiki',
    redirect_uri: `${app.url}/callback`,
    response_type: 'code',
    scope: 'openid',
    ...query,
  })

const postForm = async (name, fields) =>
  (await fetch(`${portal.url}/oidc/${name}`, { method: 'POST', body: new URLSearchParams(fields) })).json()

/** Waits for the redirect to the app, and returns the claims of the ID token for its code. */
async function redeemCode(page) {
  await page.waitForURL(`${app.url}/callback?*`)
  const tokens = await postForm('token', {
    grant_type: 'authorization_code',
    code: new URL(page.url()).searchParams.get('code'),
    redirect_uri: `${app.url}/callback`,
    client_id: 'wiki',
    client_secret: CLIENT_SECRET,
  })
  return decodeJwt(tokens.id_token)
}

test('applies login_hint, prompt=login and max_age, and confirms a logout request', async ({ page }) => {
  await page.goto(buildAuthorizationUrl({ login_hint: ADMIN.email }))
  await expect(page.getByText('Sign in to continue to Wiki.')).toBeVisible()
  await expect(getNameField(page)).toHaveValue(ADMIN.email)
  await getPasswordField(page).fill(ADMIN.password)
  await getSignInButton(page).click()
  const { sid } = await redeemCode(page)

  for (const query of [{ prompt: 'login' }, { max_age: '0' }]) {
    const startSeconds = Math.floor(Date.now() / 1000)
    await page.goto(buildAuthorizationUrl({ ...query, login_hint: 'someone-else' }))
    await expect(page.getByText('Wiki asks for a new sign-in.')).toBeVisible()
    await signIn(page)
    const claims = await redeemCode(page)
    expect(claims.auth_time).toBeGreaterThanOrEqual(startSeconds)
    expect(claims.sid).toBe(sid)
  }

  const logoutQuery = { client_id: 'wiki', post_logout_redirect_uri: `${app.url}/goodbye`, state: 'a&b' }
  await page.goto(buildEndpointUrl('end-session', logoutQuery))
  await page.getByRole('link', { name: 'Stay signed in' }).click()
  await expect(page).toHaveURL(`${portal.url}/apps`)
  await page.goto(buildEndpointUrl('end-session', logoutQuery))
  await expect(page.getByText(ADMIN.email)).toBeVisible()
  await expectAccessible(page)
  await getButton(page, 'Sign out').click()
  await expect(page).toHaveURL(`${app.url}/goodbye?state=a%26b`)

  await page.goto(`${portal.url}/sign-out?next=${app.url}/unregistered`)
  await expect(page.getByRole('heading')).toHaveText('You are signed out')
})

test('shows errors that cannot be returned to the app, and no text from the URL', async ({ page }) => {
  await page.goto(buildAuthorizationUrl({ client_id: 'unknown' }))
  await expect(page.getByRole('alert')).toContainText('client ID is not registered')
  await expectAccessible(page)
  await page.goto(buildAuthorizationUrl({ redirect_uri: `${app.url}/unregistered` }))
  await expect(page.getByRole('alert')).toContainText('redirect URI is not registered')
  await page.goto(`${portal.url}/app-error?reason=cookies-blocked`)
  await expect(page.getByRole('alert')).toContainText('did not receive its sign-in cookie')
  await page.goto(`${portal.url}/app-error?reason=call-this-number`)
  await expect(page.getByRole('alert')).toHaveText('The app sent an invalid or expired request.')
})

test('denies and approves a device, and revokes its offline access', async ({ page }) => {
  const authorizeDevice = () =>
    postForm('device-authorization', { client_id: 'cli', scope: 'openid offline_access' })
  const pollToken = ({ device_code }) =>
    postForm('token', { client_id: 'cli', grant_type: DEVICE_GRANT_TYPE, device_code })

  const deniedDevice = await authorizeDevice()
  await page.goto(deniedDevice.verification_uri_complete)
  await signIn(page)
  await getButton(page, 'Deny').click()
  await expect(page.getByRole('heading')).toHaveText('Request denied')
  expect((await pollToken(deniedDevice)).error).toBe('access_denied')

  const device = await authorizeDevice()
  await page.goto(device.verification_uri)
  await page.getByLabel('Device code').fill(deniedDevice.user_code)
  await getButton(page, 'Continue').click()
  await expect(page.getByRole('alert')).toContainText('wrong or has expired')
  await page.getByLabel('Device code').fill(` ${device.user_code.toLowerCase()} `)
  await getButton(page, 'Continue').click()
  await expect(page.getByRole('heading', { name: 'Sign in to Deploy CLI on your device?' })).toBeFocused()
  await expect(page.getByText(device.user_code)).toBeVisible()
  await expect(page.getByText('Until you revoke it')).toBeVisible()
  await expectAccessible(page)
  await getButton(page, 'Allow').click()
  await expect(page.getByRole('heading')).toHaveText('Device connected')
  const { refresh_token } = await pollToken(device)

  await page.goto(`${portal.url}/account`)
  await getButton(page.getByRole('group', { name: 'Deploy CLI' }), 'Revoke').click()
  await expect(page.getByText('This access to Deploy CLI has been revoked.')).toBeVisible()
  const refreshResult = await postForm('token', {
    client_id: 'cli',
    grant_type: 'refresh_token',
    refresh_token,
  })
  expect(refresh_token).toBeTruthy()
  expect(refreshResult.error).toBe('invalid_grant')
})
