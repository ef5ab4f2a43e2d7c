import { expect, test } from 'vitest'
import { formatCsvRows } from '../../../src/server/audit/csv.ts'
import { createAuditId, deleteOldAuditEvents } from '../../../src/server/audit/repository.ts'
import { createAdminPortal, readJson } from '../support/admin-harness.ts'
import { ANN, PASSWORD } from '../support/harness.ts'

const getDateDaysAgo = (dayCount) => new Date(Date.now() - dayCount * 86_400_000)

/** Inserts `rowCount` sign-out events. `getFields(index)` returns each one's `at` and other columns. */
function insertEvents({ db }, rowCount, getFields) {
  const rows = Array.from({ length: rowCount }, (_, index) => ({ event: 'sign-out', ...getFields(index) }))
  return db
    .insertInto('audit')
    .values(rows.map((row) => ({ ...row, id: createAuditId(row.at) })))
    .execute()
}

test('does not store a password that was entered as the username', async () => {
  const portal = await createAdminPortal()
  await portal.addUser()
  const browser = portal.browser({ address: '192.0.2.9' })
  for (const name of [PASSWORD, 'p@ssword.example', 'ANN-LEE']) await browser.signIn(name, 'wrong')
  expect(
    (await portal.events({ search: '192.0.2.9' })).map(({ event, subject }) => [event, subject]),
  ).toEqual([
    ['sign-in-failed', ANN.email],
    ['sign-in-failed', null],
    ['sign-in-failed', null],
  ])
  expect(JSON.stringify(await portal.events())).not.toMatch(/heron|ssword\.example/)
})

test('finds a user as subject or actor, newest first and without duplicates', async () => {
  const portal = await createAdminPortal()
  await portal.addUser()
  const roles = [{ subject: ANN.email }, { actor: ANN.email }, { subject: ANN.email, actor: ANN.email }, {}]
  await insertEvents(portal, 80, (index) => ({
    at: getDateDaysAgo(index + 0.5),
    detail: `n${index}`,
    ...roles[index % 4],
  }))
  const details = []
  let page = { next: '' }
  do {
    page = await readJson(portal.admin.get(`api/admin/audit?search=Ann-Lee&after=${page.next}`))
    details.push(...page.items.map(({ detail }) => detail))
  } while (page.next)
  expect(details).toEqual([...Array(80).keys()].filter((index) => index % 4 < 3).map((index) => `n${index}`))

  const dateRange = { from: getDateDaysAgo(4).toISOString(), before: getDateDaysAgo(2).toISOString() }
  expect(await portal.events({ ...dateRange, event: 'sign-out' })).toMatchObject([
    { detail: 'n2' },
    { detail: 'n3' },
  ])
  expect(await portal.events({ ...dateRange, event: 'sign-in' })).toEqual([])
  expect((await portal.admin.get('api/admin/audit?from=yesterday')).status).toBe(400)
})

test('streams every row in the export, and deletes only the events older than keepDays', async () => {
  const portal = await createAdminPortal({ config: 'audit: { keepDays: 30 }' })
  await insertEvents(portal, 1200, (index) => ({ at: getDateDaysAgo(index < 5 ? 29 : 31), detail: '=1+1' }))
  const chunks = await Array.fromAsync((await portal.admin.get('api/admin/audit.csv?event=sign-out')).body)
  expect(chunks.length).toBeGreaterThan(2)
  const csv = String(Buffer.concat(chunks))
  expect(csv).toMatch(/^\ufeffat,event,subject,actor,address,detail,time \(UTC\)\r\n"/)
  expect(csv.match(/"sign-out",,,,"'=1\+1","[\d-]{10} [\d:]{8}"\r\n/g)).toHaveLength(1200)
  expect(await portal.events({ event: 'log-exported' })).toHaveLength(1)

  await deleteOldAuditEvents(portal.db, portal.config.audit)
  expect(await portal.events({ event: 'sign-out' })).toHaveLength(5)
})

test.each([
  ['=HYPERLINK("x")', `"'=HYPERLINK(""x"")"`],
  [' +1', `"' +1"`],
  ['-2', `"'-2"`],
  ['@SUM(1)', `"'@SUM(1)"`],
  ['a;=1', `"a;'=1"`],
  ['007', `"'007"`],
  ['1-2', `"'1-2"`],
  ['192.0.2.1', '"192.0.2.1"'],
  ['2026-01-04T10:00:00.000Z', '"2026-01-04T10:00:00.000Z"'],
  ['张三, ann@example.com', '"张三, ann@example.com"'],
])('exports %s so that a spreadsheet reads it as text', (value, expectedField) =>
  expect(formatCsvRows([[value]])).toBe(`${expectedField}\r\n`),
)
