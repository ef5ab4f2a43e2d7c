import type { CountedPage, GroupSummary } from '../../shared/portal/admin.ts'
import type { ServerContext } from '../context.ts'
import { createPage, PAGE_SIZE } from '../database/pagination.ts'
import { sumCounts } from '../database/counters.ts'
import { readMemberCounts } from '../users/counts.ts'
import { isInAnyGroup, listConfiguredGroups } from '../users/groups.ts'
import { foldForSearch } from '../users/search-terms.ts'
import { getGroupKey } from '../users/user-index.ts'

/**
 * Returns one page of the groups that have members or are named in the config, in name order.
 * @param query.search Words that the name must contain.
 * @param query.after The `next` cursor of the previous page.
 */
export async function findGroups(
  { db, config }: ServerContext,
  { search = '', after = '' }: { search?: string; after?: string },
): Promise<CountedPage<GroupSummary>> {
  const countersByKey = Map.groupBy(await readMemberCounts(db), ({ key }) => key)
  const configuredNameByKey = new Map(listConfiguredGroups(config).map((name) => [getGroupKey(name), name]))
  const words = foldForSearch(search).split(' ').filter(Boolean)
  const keys = [...new Set([...countersByKey.keys(), ...configuredNameByKey.keys()])]
    .filter((key) => words.every((word) => foldForSearch(key).includes(word)))
    .sort()
  const { items, next } = createPage(
    keys.filter((key) => key > after),
    PAGE_SIZE,
    (key) => key,
  )

  function summarizeGroup(key: string): GroupSummary {
    const counters = countersByKey.get(key) ?? []
    const name = configuredNameByKey.get(key) ?? counters[0]?.name ?? key
    return {
      name,
      memberCount: sumCounts(counters),
      sources: [...new Set(counters.map(({ source }) => source))],
      apps: config.apps.filter(({ groups = [] }) => isInAnyGroup([name], groups)).map((app) => app.name),
      configured: configuredNameByKey.has(key),
    }
  }
  return { items: items.map(summarizeGroup), next, total: keys.length }
}
