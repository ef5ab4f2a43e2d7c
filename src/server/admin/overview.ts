import type { AdminOverview } from '../../shared/portal/admin.ts'
import type { Db } from '../database/tables.ts'
import { listCounterDates, readCounters } from '../database/counters.ts'
import { countEnrollments, readUserCounts } from '../users/counts.ts'
import { findUsers } from '../users/search.ts'

/** Returns the figures of the admin's first page. They come from counters, so no table is scanned. */
export async function getOverview(db: Db): Promise<AdminOverview> {
  const readDailyCounts = async (event: 'sign-in' | 'sign-in-failed') =>
    new Map((await readCounters(db, event)).map(({ key, count }) => [key, count]))
  const [signIns, failures] = [await readDailyCounts('sign-in'), await readDailyCounts('sign-in-failed')]
  const countUsers = await readUserCounts(db)
  return {
    days: listCounterDates().map((date) => ({
      date,
      signIns: signIns.get(date) ?? 0,
      failures: failures.get(date) ?? 0,
    })),
    users: {
      total: countUsers(),
      invited: countUsers('invited'),
      disabled: countUsers('disabled'),
      left: countUsers('left'),
    },
    secondFactor: await countEnrollments(db),
    lockouts: await findUsers(db, { only: 'locked' }),
  }
}
