// Measures each sign-in method in a browser, from the last click until the launcher renders. Requires slapd.
import { chromium } from '@playwright/test'
import { getLaunchOptions } from '../../scripts/chromium.ts'
import { hashPassword } from '../../src/server/auth/password/hash.ts'
import { storePassword } from '../../src/server/auth/password/repository.ts'
import { createServerContext } from '../../src/server/context.ts'
import { insertUser } from '../../src/server/users/repository.ts'
import { signInAtProvider, startProvider } from '../integration/support/oidc-provider.ts'
import { JOHN, startSlapd } from '../integration/support/slapd.ts'
import { createAuthenticator } from '../server/support/authenticator.ts'
import { createHttpClient, PASSWORD, readJson } from '../server/support/client.ts'
import { ADMIN, startPortal } from '../server/support/portal.ts'
import { addAuthenticator } from '../server/support/virtual-authenticator.ts'
import { signIn, skipBackdrop } from '../support/browser.ts'
import { median } from './median.ts'

const ROUND_COUNT = 7

const [slapd, provider] = await Promise.all([startSlapd(), startProvider()])
const [directoryOptions, ssoOptions] = [slapd.getPortalOptions(), provider.getPortalOptions()]
const portal = await startPortal({
  config: `${directoryOptions.config}${ssoOptions.config}passkeys: true`,
  env: { ...directoryOptions.env, ...ssoOptions.env },
})
provider.registerPortal(portal.url)
const { db, database } = await createServerContext(portal.env)
const browser = await chromium.launch(getLaunchOptions())

/** A TOTP code is valid once, so each round needs a user of its own. */
async function createEnrolledUser(roundIndex) {
  const account = { email: `user${roundIndex}@example.com`, password: PASSWORD }
  const { id } = await insertUser(db, { name: `User ${roundIndex}`, email: account.email })
  await storePassword(db, id, await hashPassword(PASSWORD))
  const client = createHttpClient(portal)
  await client.signIn(account.email)
  const authenticator = createAuthenticator(
    (await readJson(client.post('api/account/second-factor/start'))).uri,
  )
  await client.post('api/account/second-factor/confirm', { code: await authenticator.next() })
  return { account, authenticator }
}

/** Runs in every page, including the provider's. */
function reportTimestamps() {
  addEventListener('click', () => window.reportTimestamp('click', Date.now()), true)
  new MutationObserver(() => {
    if (document.querySelector('h1') && location.pathname === '/apps')
      window.reportTimestamp('launcher', Date.now())
  }).observe(document, { childList: true, subtree: true })
}

try {
  const page = await browser.newPage()
  const getButton = (name) => page.getByRole('button', { name, exact: true })
  let timestamps = {}
  await page.exposeFunction('reportTimestamp', (event, time) => {
    if (event === 'click') timestamps = { click: time }
    else timestamps.launcher ??= time
  })
  await page.addInitScript(reportTimestamps)
  await skipBackdrop(page.context())
  await addAuthenticator(page)
  await page.goto(`${portal.url}/account`)
  await signIn(page, ADMIN)
  await getButton('Add a passkey').click()
  await page.getByText('The passkey has been added.').waitFor()

  const methods = {
    password: () => signIn(page, ADMIN),
    directory: () => signIn(page, JOHN),
    async 'code, after the password'(roundIndex) {
      const { account, authenticator } = await createEnrolledUser(roundIndex)
      await signIn(page, account)
      await page.getByLabel('Verification code').fill(await authenticator.next())
      await getButton('Verify').click()
    },
    passkey: () => page.getByRole('button', { name: /passkey/ }).click(),
    async "provider, from the provider's page"() {
      await getButton('Continue with Acme ID').click()
      await signInAtProvider(page, 'olga')
    },
  }

  const results = {}
  for (const [name, signInByMethod] of Object.entries(methods)) {
    const durationsMs = []
    for (let roundIndex = 0; roundIndex < ROUND_COUNT; roundIndex++) {
      await page.context().clearCookies()
      await page.goto(`${portal.url}/login`)
      await signInByMethod(roundIndex)
      await page.waitForURL(`${portal.url}/apps`)
      while (!timestamps.launcher) await page.waitForTimeout(20)
      durationsMs.push(timestamps.launcher - timestamps.click)
    }
    results[name] = { 'first, ms': durationsMs[0], [`median of ${ROUND_COUNT}, ms`]: median(durationsMs) }
  }
  console.table(results)
} finally {
  await Promise.all([browser.close(), database.close()])
  await Promise.all([portal.stop(), slapd.stop(), provider.stop()])
}
