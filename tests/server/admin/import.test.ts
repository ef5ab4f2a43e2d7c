import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { importUsers } from '../../../src/server/admin/import/apply.ts'
import { planImport } from '../../../src/server/admin/import/plan.ts'
import { updateUser } from '../../../src/server/users/repository.ts'
import { MAX_IMPORT_BYTES, MAX_IMPORT_ROW_COUNT } from '../../../src/shared/portal/admin.ts'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { ANN, getOutcome, PASSWORD } from '../support/harness.ts'

const CSV = `name,email,username,groups
Łukasz Nowak,lukasz@example.com,lnowak,finance; staff
"Watson, Mary",mary@example.com,,
`
const EXPECTED_FIELDS = [
  { name: 'Łukasz Nowak', email: 'lukasz@example.com', username: 'lnowak', groups: 'finance; staff' },
  { name: 'Watson, Mary', email: 'mary@example.com', username: '', groups: '' },
]

const skipPause = async () => {}
const getPreview = async (portal, content) =>
  (await planImport(portal, Buffer.from(content), skipPause)).preview
const countUsers = async (portal) => (await readJson(portal.admin.get('api/admin/users'))).total
const createCsv = (rowCount) =>
  `name,email\n${Array.from({ length: rowCount }, (_, index) => `U,u${index}@example.com\n`).join('')}`

/** Returns the events of the response. */
async function postImport({ admin }, csv, query = '') {
  const text = await (await admin.post(`api/admin/import${query}`, csv)).text()
  return text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line))
}

test('previews without writing, imports with progress, and changes nothing the second time', async () => {
  const portal = await createAdminPortal()
  expect(await readJson(portal.admin.post('api/admin/import/preview', CSV))).toMatchObject({ createCount: 2 })
  expect(await countUsers(portal)).toBe(1)

  expect(await postImport(portal, CSV)).toMatchObject([
    { type: 'progress', doneCount: 2, totalCount: 2 },
    { type: 'done', preview: { createCount: 2, updateCount: 0 } },
  ])
  expect((await readJson(portal.admin.get('api/admin/users?search=lukasz&group=staff'))).items).toMatchObject(
    [{ username: 'lnowak', groups: ['finance', 'staff'], invited: true }],
  )
  const events = await portal.events()
  expect(events[0]).toMatchObject({
    event: 'users-imported',
    actor: 'root@example.com',
    detail: 'created=2 updated=0',
  })
  expect(await postImport(portal, CSV)).toMatchObject([{ type: 'done', preview: { unchangedCount: 2 } }])
  expect(await portal.events()).toEqual(events)
})

test('reads the forms in which spreadsheets save a file', async () => {
  const portal = await createAdminPortal()
  for (const content of [
    `\ufeff${CSV.replaceAll('\n', '\r\n')}`,
    CSV.replaceAll('\n', '\r'),
    CSV.replace(' Nowak', '\u00a0Nowak'),
    `Email\n"Staff, 2027",,,\n,,,\n${CSV.replaceAll('\n', ',,\n\n,,,\n')}`,
    'sep=;\nGROUPS; E-Mail ;User Name;Name;Office\n"finance; staff";LUKASZ@example.com;lnowak;Łukasz Nowak;1\n;mary@example.com;;Watson, Mary;2',
    'name\temail\tusername\tgroups\nŁukasz Nowak\tlukasz@example.com\tlnowak\tfinance, staff\nWatson, Mary\tmary@example.com',
  ]) {
    const { changes, problems } = await getPreview(portal, content)
    expect([problems, changes.map(({ after }) => after)]).toEqual([[], EXPECTED_FIELDS])
  }
  expect((await getPreview(portal, 'name,email,Office\n')).ignoredColumns).toEqual(['Office'])
})

test('refuses a file that cannot be read, with the cause', async () => {
  const portal = await createAdminPortal()
  for (const [content, problem] of [
    [Buffer.from('name,email\nJosé,j@example.com', 'latin1'), { code: 'not-utf8' }],
    [Buffer.from(`\ufeff${CSV}`, 'utf16le'), { code: 'not-utf8' }],
    ['', { code: 'no-header' }],
    ['Ann,ann@example.com', { code: 'no-header' }],
    ['name,email,E-mail\n', { code: 'duplicate-column', value: 'E-mail' }],
    [`${CSV}\n"Bo,bo@example.com\n`, { code: 'malformed-csv', row: 5 }],
    [createCsv(MAX_IMPORT_ROW_COUNT + 1), { code: 'too-large' }],
  ])
    expect((await getPreview(portal, content)).problems).toEqual([problem])
  const oversized = ' '.repeat(MAX_IMPORT_BYTES + 1)
  expect(await getOutcome(portal.admin.post('api/admin/import', oversized))).toBe('body-too-large')
  expect((await portal.admin.post('api/admin/import/preview', ' '.repeat(2_000_000))).status).toBe(200)
})

test('names each bad row by its spreadsheet number, and then imports nothing', async () => {
  const portal = await createAdminPortal()
  await portal.addUser({ source: 'directory', password: null })
  const [{ type, preview }] = await postImport(
    portal,
    `${CSV}\n,not an email,a b,\nM,MARY@example.com,lnowak,\nR,r@example.com,root,it,eu\nAnne,${ANN.email},${ANN.username},\nG,g@example.com,,${'g'.repeat(101)}`,
  )
  expect(type).toBe('refused')
  expect(preview.problems.map(({ row, code }) => `${row} ${code}`)).toEqual([
    ...[
      '5 invalid-name',
      '5 invalid-email',
      '5 invalid-username',
      '6 duplicate-email',
      '6 duplicate-username',
    ],
    ...['7 extra-cells', '7 username-taken', '8 managed-elsewhere', '9 invalid-groups'],
  ])
  expect(await countUsers(portal)).toBe(2)
})

test('updates an existing user only in the columns that the file has', async () => {
  const portal = await createAdminPortal()
  const { id } = await portal.addUser({ groups: ['it'] })
  expect((await postImport(portal, `email,groups\n${ANN.email},eu`)).at(-1).preview.updateCount).toBe(1)
  expect(await readJson(portal.admin.get(`api/admin/users/${id}`))).toMatchObject({ ...ANN, groups: ['eu'] })
  expect(await portal.events({ event: 'groups-changed' })).toMatchObject([{ detail: 'eu' }])
})

test('rolls back every row if a user changes after the file was checked', async () => {
  const portal = await createAdminPortal()
  const { id } = await portal.addUser()
  const db = new Proxy(portal.db, {
    get: (target, key) =>
      key === 'transaction'
        ? () => ({
            execute: (run) =>
              updateUser(target, id, { name: 'Anna' }).then(() => target.transaction().execute(run)),
          })
        : (target[key].bind?.(target) ?? target[key]),
  })
  const bytes = Buffer.from(`${createCsv(300)}Anne,${ANN.email}`)
  await expect(
    importUsers({ ...portal, db }, bytes, { invitations: 'none', pace: skipPause }),
  ).rejects.toThrow('import-conflict')
  expect(await countUsers(portal)).toBe(2)
})

test('returns links that set the passwords of the new users', async () => {
  const portal = await createAdminPortal()
  const { linksCsv } = (await postImport(portal, CSV, '?invitations=links')).at(-1)
  const [, token] = /lukasz@example.com","[^"]+#([^"]+)/.exec(linksCsv)
  const browser = portal.browser()
  await browser.post('api/links/password', { token, password: PASSWORD })
  expect(await getOutcome(browser.signIn('lnowak'))).toBe('signed-in')
  expect((await portal.admin.post('api/admin/import?invitations=mail', CSV)).status).toBe(400)
})

test('an export imports as unchanged, and recreates the same users in another portal', async () => {
  const [source, target] = [await createAdminPortal(), await createAdminPortal()]
  const text = fc.stringMatching(/^[=+@07aŁ李"-][a-z0-9 ="Ł-]{0,6}[a7"]$/)
  const samples = await fc.sample(fc.tuple(text, fc.uniqueArray(text, { maxLength: 3 })), {
    numRuns: 40,
    seed: 1,
  })
  for (const [index, [name, groups]] of [...samples, ['007', ['1-2']], ['a;=b, c', []]].entries())
    await source.addUser({
      name,
      groups,
      email: `+${index}@example.com`,
      username: `00${index}`,
      password: null,
    })
  const exportUsers = async ({ admin }, query = '') => (await admin.get(`api/admin/users.csv${query}`)).text()
  await postImport(target, await exportUsers(source))
  expect(await exportUsers(target, '?only=invited')).toBe(await exportUsers(source, '?only=invited'))

  await source.addUser({ source: 'directory', groups: ['CN=a;b,DC=corp'], password: null })
  expect(await getPreview(source, await exportUsers(source))).toMatchObject({
    unchangedCount: 44,
    problems: [],
  })
})
