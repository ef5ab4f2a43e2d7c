import { createAuthenticator } from '../../server/support/authenticator.ts'

/** Returns the button named `name` inside `scope`, which is a page or a locator. */
export const getButton = (scope, name) => scope.getByRole('button', { name, exact: true })

export const getCodeField = (page) => page.getByLabel('Verification code')

/** Returns the TOTP key that the enrollment form shows. */
export const readTotpKey = (page) => page.locator('code').textContent()

/** Submits the next code of `authenticator`, which defaults to one with the key on the page, and returns it. */
export async function submitCode(page, authenticator) {
  authenticator ??= createAuthenticator(await readTotpKey(page))
  await getCodeField(page).fill(await authenticator.next())
  await getCodeField(page).press('Enter')
  return authenticator
}

/** Lets the server process the next request to `api/PATH`, then fails it in the browser with a network error. */
export const dropNextResponse = (page, path) =>
  page.route(
    `**/api/${path}`,
    async (route) => {
      await route.fetch()
      await route.abort()
    },
    { times: 1 },
  )

/** Returns an array that collects the requests of `page` to `api/PATH`. */
export function recordRequests(page, path) {
  const requests = []
  page.on('request', (request) => request.url().endsWith(`/api/${path}`) && requests.push(request))
  return requests
}
