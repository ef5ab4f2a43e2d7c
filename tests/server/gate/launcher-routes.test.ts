import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { createTestPortal } from '../support/harness.ts'

const config = `url: https://login.example.com
cookieDomain: example.com
trustedProxies: [127.0.0.1]
apps:
  - { name: Wiki, url: "https://wiki.example.com", icon: ./wiki.svg, description: How we work }
  - { name: Payroll, url: "https://pay.example.com/slips", groups: [finance], backdrop: { preset: dawn } }
`
const files = { 'wiki.svg': '<svg xmlns="http://www.w3.org/2000/svg"/>' }

async function createDestinationFinder(options) {
  const browser = (await createTestPortal(options)).browser()
  return async (next) =>
    (await (await browser.get(`api/destination?next=${encodeURIComponent(next)}`)).json()).destination
}

test('a user is shown only the apps that they may open, and an anonymous visitor none', async () => {
  const portal = await createTestPortal({ config, files })
  const browser = portal.browser()
  expect((await browser.get('api/apps')).status).toBe(401)
  expect(await (await browser.get('login')).text()).not.toMatch(/wiki|payroll/i)

  await browser.signIn((await portal.addUser()).email)
  const listApps = async () => (await (await browser.get('api/apps')).json()).apps
  const [wiki, ...others] = await listApps()
  expect(wiki).toMatchObject({ name: 'Wiki', url: 'https://wiki.example.com/', description: 'How we work' })
  expect(others).toEqual([])
  expect(await (await browser.get(wiki.icon)).text()).toBe(files['wiki.svg'])

  await portal.db.updateTable('user').set({ groups: '["finance"]' }).execute()
  expect((await listApps())[1]).toEqual({ name: 'Payroll', url: 'https://pay.example.com/slips' })
})

test('a URL of a listed app resolves to its name and backdrop, and no other URL resolves', async () => {
  const findDestination = await createDestinationFinder({ config, files })
  const url = 'https://pay.example.com/slips/1?a=%26&b=+#c'
  expect(await findDestination(url)).toEqual({
    name: 'Payroll',
    url,
    backdrop: { effect: 'clouds', preset: 'dawn' },
  })
  for (const next of [
    '',
    'https://pay.example.com/slips/../other',
    'http://wiki.example.com/',
    'blob:https://wiki.example.com/1',
    'https://ann:secret@wiki.example.com/',
    'javascript://wiki.example.com/%0aalert(1)',
  ])
    expect(await findDestination(next)).toBeUndefined()

  const fragment = fc.constantFrom('/', '\\', '@', ':', '#', '?', '.', '\t', 'wiki.example.com', 'x.test')
  await fc.assert(
    fc.property(fc.array(fragment, { maxLength: 5 }), async (fragments) => {
      const destination = await findDestination(`https://wiki.example.com${fragments.join('')}`)
      return !destination || /^https:\/\/wiki\.example\.com\.?\//.test(destination.url)
    }),
    { seed: 1, numRuns: 500 },
  )
})

test('on a host that the portal shares with apps, the longest path prefix wins', async () => {
  const findDestination = await createDestinationFinder({
    config: `url: https://example.com/auth
trustedProxies: [127.0.0.1]
apps: [{ name: Site, url: "https://example.com" }, { name: Help, url: "https://example.com/auth/help" }]`,
  })
  expect(await findDestination('https://example.com/authors')).toMatchObject({ name: 'Site' })
  expect(await findDestination('https://example.com/auth/help/1')).toMatchObject({ name: 'Help' })
  expect(await findDestination('https://example.com/auth/account')).toBeUndefined()
})
