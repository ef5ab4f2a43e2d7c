// Foyer as the provider of an app, for a user who signs in to Foyer through another provider.
import { expect, skipBackdrop, test } from '../support/browser.ts'
import { listen } from '../support/listen.ts'
import { signInAtProvider, startProvider } from './support/oidc-provider.ts'

test('forwards prompt=login to the SSO provider, shows its failure, and explains a missing second factor', async ({
  page,
  context,
  start,
  stopAfterTest,
}) => {
  await skipBackdrop(context)
  const app = await stopAfterTest(listen((_request, response) => response.end('App')))
  const provider = await stopAfterTest(startProvider())
  const redirectUri = `${app.url}/callback`
  const oidc = { public: true, redirectUris: [redirectUri] }
  const apps = [
    { name: 'Wiki', url: `${app.url}/wiki`, oidc: { ...oidc, clientId: 'wiki' } },
    { name: 'Vault', url: `${app.url}/vault`, secondFactor: true, oidc: { ...oidc, clientId: 'vault' } },
  ]
  const portal = await start(provider.getPortalOptions({}, `apps: ${JSON.stringify(apps)}`))
  provider.registerPortal(portal.url)

  function requestAuthorization(parameters) {
    const query = new URLSearchParams({
      redirect_uri: redirectUri,
      response_type: 'code',
      scope: 'openid',
      code_challenge: 'a'.repeat(43),
      code_challenge_method: 'S256',
      ...parameters,
    })
    return page.goto(`${portal.url}/oidc/authorize?${query}`)
  }
  const clickButton = (name) => page.getByRole('button', { name, exact: true }).click()
  async function signInThroughSso() {
    await clickButton('Continue with Acme ID')
    await signInAtProvider(page, 'olga')
  }

  await requestAuthorization({ client_id: 'wiki' })
  await signInThroughSso()
  await page.waitForURL(`${redirectUri}?code=*`)

  await requestAuthorization({ client_id: 'wiki', prompt: 'login' })
  await clickButton('Continue with Acme ID')
  // The SSO provider has a session, so it shows its login page only because the request is forwarded.
  await clickButton('Refuse')
  await expect(page.getByRole('alert')).toContainText('That sign-in was not completed')
  await signInThroughSso()
  await page.waitForURL(`${redirectUri}?code=*`)

  await requestAuthorization({ client_id: 'vault' })
  await page.getByRole('link', { name: 'Sign in again' }).click()
  await signInThroughSso()
  await expect(page.getByText('Acme ID does not report it')).toBeVisible()
})
