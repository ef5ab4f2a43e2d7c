// Fills a database with a synthetic company: its users, and a year of their audit events.
import { randomUUID } from 'node:crypto'
import { getMinAuditId } from '../../src/server/audit/repository.ts'
import { insertRows } from '../../src/server/database/insert-rows.ts'
import { compactCounters } from '../../src/server/database/counters.ts'
import { getSortName, insertIndexRows } from '../../src/server/users/user-index.ts'
import { AUDIT_EVENTS } from '../../src/shared/portal/audit.ts'

const USERS_PER_BATCH = 250
const EVENTS_PER_BATCH = 2000
/** Just under the default retention period, so that cleanup deletes nothing. */
const HISTORY_MS = 360 * 86_400_000
const SYLLABLES = 'an be ca do el fi ga ho is jo ka le mi no ol pa ri sa to ul ve wa yu zé'.split(' ')
const HAN_CHARACTERS = [...'王李张刘陈杨黄赵明华伟芳敏静丽强磊军洋勇']
const COMMON_EVENTS = ['sign-in', 'sign-out', 'sign-in-failed']
const GROUPS = ['sales', 'finance', 'engineering', 'support', 'legal']

let randomState = 1
/** A seeded Lehmer generator, so that every run has the same data. */
const getRandomNumber = () => (randomState = (randomState * 48_271) % 2_147_483_647) / 2_147_483_647

export const pickRandomItem = (items) => items[Math.floor(getRandomNumber() * items.length)]

/** Returns a date within the audit log's history. */
export const getRandomDate = () => new Date(Date.now() - getRandomNumber() * HISTORY_MS)

/** Half of all requests come from one office's IP address. */
export const getRandomIpAddress = () =>
  getRandomNumber() < 0.5 ? '192.0.2.1' : `198.51.100.${Math.floor(getRandomNumber() * 250)}`

const generateWord = (units, length) => Array.from({ length }, () => pickRandomItem(units)).join('')

export function generateUser(index) {
  const [givenName, familyName] = [generateWord(SYLLABLES, 2), generateWord(SYLLABLES, 3)]
  return {
    id: randomUUID(),
    createdAt: new Date(),
    updatedAt: new Date(),
    name: getRandomNumber() < 0.3 ? generateWord(HAN_CHARACTERS, 3) : `${givenName} ${familyName}`,
    email: `${givenName}.${familyName}${index}@example.com`,
    groups: [pickRandomItem(GROUPS)],
    admin: index % 1000 === 0,
    disabled: getRandomNumber() < 0.05,
    invited: getRandomNumber() < 0.05,
    lastSignInAt: getRandomDate(),
    source: 'local',
  }
}

function generateEvent(at, users) {
  // Most events are sign-ins, sign-outs and failures, so a filter on any other event is highly selective.
  const event = pickRandomItem(getRandomNumber() < 0.95 ? COMMON_EVENTS : AUDIT_EVENTS)
  const actor = event.startsWith('user-') ? users[0].email : null
  const subject = pickRandomItem(users).email
  return { id: getMinAuditId(at), at, event, subject, actor, address: getRandomIpAddress() }
}

/** Does the work of the periodic cleanup, without its pauses. */
const compactAll = (db) =>
  compactCounters(db, async (compactKey) => {
    while (await compactKey());
  })

/** Inserts `userCount` users and `eventCount` audit events, and returns the users. */
export async function fillCompany({ db }, { userCount, eventCount }) {
  const users = Array.from({ length: userCount }, (_, index) => generateUser(index))
  for (let offset = 0; offset < userCount; offset += USERS_PER_BATCH) {
    const batch = users.slice(offset, offset + USERS_PER_BATCH)
    const userRows = batch.map((user) => ({
      ...user,
      groups: JSON.stringify(user.groups),
      sortName: getSortName(user.name),
    }))
    await insertRows(db, 'user', userRows)
    await insertIndexRows(db, batch)
    await compactAll(db)
  }
  const startMs = Date.now() - HISTORY_MS
  for (let offset = 0; offset < eventCount; offset += EVENTS_PER_BATCH) {
    const events = Array.from({ length: Math.min(EVENTS_PER_BATCH, eventCount - offset) }, (_, index) =>
      generateEvent(new Date(startMs + ((offset + index) / eventCount) * HISTORY_MS), users),
    )
    await insertRows(db, 'audit', events)
    await compactAll(db)
  }
  return users
}
