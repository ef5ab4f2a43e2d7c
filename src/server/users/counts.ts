// Exact numbers of users, from the counters that database triggers maintain.
import type { UserFilter } from '../../shared/portal/admin.ts'
import type { Db } from '../database/tables.ts'
import { readCounters, sumCounts } from '../database/counters.ts'
import { getGroupKey } from './user-index.ts'

type UserFlag = 'admin' | 'disabled' | 'invited' | 'left'

/** Returns a function that counts the users who have `flag` and `source`. An omitted argument matches all. */
export async function readUserCounts(db: Db) {
  const counters = (await readCounters(db, 'users')).map(({ key, count }) => ({
    words: key.split(' '),
    count,
  }))
  return (flag?: UserFlag, source?: string) =>
    sumCounts(
      counters.filter(({ words }) => (!flag || words.includes(flag)) && (!source || words[0] === source)),
    )
}

/** Counts the users who have enrolled TOTP, and all who can: directory users, and local users with a password. */
export async function countEnrollments(db: Db) {
  const countUsers = await readUserCounts(db)
  return {
    enrolled: sumCounts(await readCounters(db, 'totp')),
    eligible: countUsers(undefined, 'local') + countUsers(undefined, 'directory') - countUsers('invited'),
  }
}

/** Returns the number of members for each spelling and source of `group`, or of every group, in key order. */
export async function readMemberCounts(db: Db, group?: string) {
  const counters = await readCounters(db, 'members', group && `${getGroupKey(group)}\n`)
  return counters.map(({ key: counterKey, count }) => {
    const [key = '', source = '', name = ''] = counterKey.split('\n')
    return { key, source, name, count }
  })
}

/** Returns the number of users who match `filter`, or undefined if no counter has it. */
export async function findTalliedCount(db: Db, { search, only, group, source }: UserFilter) {
  if (search || only === 'locked' || (only && group)) return undefined
  if (group)
    return sumCounts(
      (await readMemberCounts(db, group)).filter((counter) => !source || counter.source === source),
    )
  if (only !== 'no-second-factor') return (await readUserCounts(db))(only, source)
  if (source) return undefined
  const { enrolled, eligible } = await countEnrollments(db)
  return eligible - enrolled
}
