import { expect, test } from 'vitest'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { getOutcome, createTestPortal } from '../support/harness.ts'

const BACKDROPS = { landing: { effect: 'wave' }, login: { effect: 'none', preset: 'dusk' } }
const createCrtConfig = (settings) => ({ effect: 'crt', settings })

async function getPageBackdrops(portal) {
  const html = await (await portal.browser().get('login')).text()
  return JSON.parse(/id="config"[^>]*>([^<]*)/.exec(html)[1]).backdrop
}

test('publishing and withdrawing apply to every instance at once', async () => {
  const portal = await createAdminPortal()
  const otherInstance = await createTestPortal({ baseDirectory: portal.baseDirectory })
  const configuredBackdrops = await getPageBackdrops(otherInstance)
  expect(await readJson(portal.admin.post('api/admin/look', BACKDROPS))).toEqual({ source: 'published' })
  expect(await getPageBackdrops(otherInstance)).toEqual({ ...configuredBackdrops, ...BACKDROPS })
  expect(await readJson(portal.admin.post('api/admin/look/withdraw'))).toEqual({ source: 'file' })
  expect(await getPageBackdrops(otherInstance)).toEqual(configuredBackdrops)
})

test('media must be a file of the right type that the config names', async () => {
  const { admin, config } = await createAdminPortal({
    config: 'brand: { logo: a.svg, css: a.css }',
    files: { 'a.svg': '<svg/>', 'a.css': '' },
  })
  const publishLanding = (landing) => admin.post('api/admin/look', { ...BACKDROPS, landing })
  for (const media of ['https://elsewhere.test/a.png', 'blob:x#a.png', 'files/other.svg', config.brand.css])
    expect(await getOutcome(publishLanding(createCrtConfig({ media })))).toBe('unknown-media')
  expect(await getOutcome(publishLanding(createCrtConfig({ glow: 99 })))).toBe('invalid-look')
  expect((await publishLanding(createCrtConfig({ media: config.brand.logo }))).status).toBe(200)
})

test('both pages can hold the longest text, and it is escaped', async () => {
  const portal = await createAdminPortal()
  const backdrop = createCrtConfig({ text: '</script>\0$&'.padEnd(200_000, '云') })
  expect((await portal.admin.post('api/admin/look', { landing: backdrop, login: backdrop })).status).toBe(200)
  expect((await getPageBackdrops(portal)).login).toEqual(backdrop)
})

test('a stored backdrop that is no longer valid falls back to the config', async () => {
  const portal = await createAdminPortal()
  const backdrops = JSON.stringify({ ...BACKDROPS, landing: { effect: 'retired' } })
  await portal.db.insertInto('publishedBackdrop').values({ id: 'portal', version: '1', backdrops }).execute()
  expect(await getPageBackdrops(portal)).toMatchObject({ landing: { effect: 'crt' }, login: BACKDROPS.login })
  expect(await readJson(portal.admin.get('api/admin/look'))).toEqual({ source: 'outdated' })
})

test('while the database hangs or fails, the page keeps its cached backdrops', async () => {
  const portal = await createAdminPortal()
  await portal.admin.post('api/admin/look', BACKDROPS)
  await getPageBackdrops(portal)
  // On PostgreSQL, the open transaction holds a lock on the table.
  await portal.db.transaction().execute(async (db) => {
    await db.schema.dropTable('publishedBackdrop').execute()
    expect(await getPageBackdrops(portal)).toMatchObject(BACKDROPS)
  })
  expect(await getPageBackdrops(portal)).toMatchObject(BACKDROPS)
  expect(await getPageBackdrops(portal)).toMatchObject(BACKDROPS)
})
