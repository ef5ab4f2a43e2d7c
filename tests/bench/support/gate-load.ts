// The data and the requests of the gate's benchmarks.
import { randomUUID } from 'node:crypto'
import { signValue } from '../../../src/server/sessions/cookies.ts'
import { getDomainCookie, getSessionCookieName } from '../../../src/server/sessions/session-cookies.ts'

const USER_COUNT = 20_000
const INSERT_BATCH_SIZE = 2000
const USER_AGENT =
  'Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 Chrome/140.0.0.0 Safari/537.36'

export const createArray = (length, createItem) => Array.from({ length }, (_, index) => createItem(index))

/** Returns `[host, path]`. Half of the apps have a host of their own, and half share one. */
const getAppLocation = (index) =>
  index % 2 ? ['tools.example.com', `/tool-${index}/`] : [`app-${index}.example.com`, '/']

export const createConfig = (appCount) =>
  JSON.stringify({
    url: 'https://login.example.com',
    cookieDomain: 'example.com',
    trustedProxies: ['127.0.0.1'],
    apps: createArray(appCount, (index) => ({
      name: `App ${index}`,
      url: `https://${getAppLocation(index).join('')}`,
      groups: ['staff'],
    })),
  })

export async function insertRows(db, table, count, createRow) {
  for (let offset = 0; offset < count; offset += INSERT_BATCH_SIZE) {
    const rows = createArray(Math.min(INSERT_BATCH_SIZE, count - offset), (index) =>
      createRow(offset + index),
    )
    await db.insertInto(table).values(rows).execute()
  }
}

const createCommonColumns = () => ({ id: randomUUID(), createdAt: new Date(), updatedAt: new Date() })

/** Inserts 20,000 users, and returns their ids. */
export async function insertUsers(db) {
  const users = createArray(USER_COUNT, (index) => ({
    ...createCommonColumns(),
    name: `User ${index}`,
    email: `user-${index}@example.com`,
    groups: JSON.stringify(['staff', `team-${index % 50}`]),
    source: 'local',
  }))
  await insertRows(db, 'user', USER_COUNT, (index) => users[index])
  return users.map(({ id }) => id)
}

/**
 * Inserts `count` sessions, and returns their cookies in an order that is scattered over the table: those of
 * `cookieDomain` if it is set, and otherwise the portal's.
 */
export async function insertSessions(context, userIds, count, expiresInMs = 86_400_000) {
  const ids = createArray(count, () => randomUUID())
  await insertRows(context.db, 'session', count, (index) => ({
    ...createCommonColumns(),
    userId: userIds[index % userIds.length],
    id: ids[index],
    token: ids[index],
    expiresAt: new Date(Date.now() + expiresInMs),
    ipAddress: '192.0.2.1',
    userAgent: USER_AGENT,
  }))
  ids.sort()
  const { name, signingKey } = getDomainCookie(context) ?? {
    name: getSessionCookieName(context.url),
    signingKey: context.secret,
  }
  return createArray(
    count,
    (index) => `${name}=${encodeURIComponent(signValue(ids[(index * 7919) % count], signingKey))}`,
  )
}

/** Returns the `path` and `headerSets` of `measureRate`, with one request for each of `cookies`. */
export function createGateLoad(cookies, { appCount = 2, endpoint = 'forward-auth' } = {}) {
  const headerSets = cookies.map((cookie, index) => {
    const [host, basePath] = getAppLocation(index % appCount)
    const uri = `${basePath}pages/${index}/view.html?tab=history`
    const proxyHeaders =
      endpoint === 'forward-auth'
        ? { 'X-Forwarded-Proto': 'https', 'X-Forwarded-Host': host, 'X-Forwarded-Uri': uri }
        : { 'X-Original-URL': `https://${host}:443${uri}` }
    return { ...proxyHeaders, Cookie: cookie }
  })
  return { path: `/gate/${endpoint}`, headerSets }
}

/** Sets the last use of every session to `idleMs` ago. The gate records a use only if the last one is old. */
export const setSessionIdleTime = (db, idleMs) =>
  db
    .updateTable('session')
    .set({ updatedAt: new Date(Date.now() - idleMs) })
    .where('expiresAt', '>', new Date())
    .execute()
