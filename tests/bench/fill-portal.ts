// Usage: node fill-portal.ts DATA_DIRECTORY USER_COUNT
// Adds USER_COUNT users to a SQLite portal, each with a session and an audit event.
import { sql } from 'kysely'
import { openDatabase } from '../../src/server/database/open.ts'

const [dataDirectory, userCount] = process.argv.slice(2)
const { db, close } = await openDatabase(dataDirectory)
const [now, tomorrow] = [new Date(), new Date(Date.now() + 86_400_000)]
const randomId = sql`lower(hex(randomblob(16)))`
const withSequence = sql`with recursive sequence(n) as (select 1 union all select n + 1 from sequence where n < ${Number(userCount)})`

await db.transaction().execute(async (transaction) => {
  for (const statement of [
    sql`${withSequence} insert into user (id, createdAt, updatedAt, name, email, source)
        select ${randomId}, ${now}, ${now}, 'User ' || n, 'user-' || n || '@example.com', 'local' from sequence`,
    sql`insert into session (id, createdAt, updatedAt, userId, token, expiresAt, ipAddress)
        select ${randomId}, ${now}, ${now}, id, ${randomId}, ${tomorrow}, '192.0.2.1' from user`,
    sql`insert into audit (id, at, event, subject, address)
        select ${randomId}, ${now}, 'sign-in', email, '192.0.2.1' from user`,
  ])
    await statement.execute(transaction)
})
await close()
