// The list of users. Pagination is by keyset, and each query reads a bounded range of one index.
import { expressionBuilder, sql, type Expression, type SelectQueryBuilder, type SqlBool } from 'kysely'
import type { CountedPage, ManagedUser, Page, UserFilter } from '../../shared/portal/admin.ts'
import { createPage, PAGE_SIZE } from '../database/pagination.ts'
import type { Db, Tables } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { findTalliedCount } from './counts.ts'
import { findManagedUsers, isEnrolled, selectLockouts } from './managed-user.ts'
import { parseSearchWords } from './search-terms.ts'
import { getGroupKey } from './user-index.ts'

const MAX_CODE_POINT = '\u{10ffff}'
/** A criterion with fewer index rows than this is selective: its users can be counted and sorted directly. */
const MAX_CANDIDATE_COUNT = 1000
/** The number of index rows that a count examines if no criterion is selective. */
const SAMPLED_CANDIDATE_COUNT = 200
const SORT_COLUMNS = { name: 'sortName', email: 'email', 'last-sign-in': 'lastSignInAt' } as const

/** One condition of a filter, in the two forms that a query plan can use. */
interface Criterion {
  /** The ids of the users who satisfy it, possibly with duplicates. */
  candidates: SelectQueryBuilder<Tables, never, { id: string | null }>
  /** Whether a given `user` row satisfies it. */
  condition: Expression<SqlBool>
  /** The prefix, for a criterion that comes from `search`. */
  word?: string
}

/** `size` is the number of candidates, up to `MAX_CANDIDATE_COUNT`. */
type MeasuredCriterion = Criterion & { size: number }

type UserQuery = UserFilter & { after?: string }

const eb = expressionBuilder<Tables, 'user'>()

const CONDITION_BY_STATE = {
  admin: eb('user.admin', '=', true),
  disabled: eb('user.disabled', '=', true),
  invited: eb('user.invited', '=', true),
  left: eb('user.directoryState', 'is not', null),
  'no-second-factor': eb.and([
    sql<boolean>`("user".source in ('local', 'directory') and not "user".invited) is true`,
    eb.not(isEnrolled),
  ]),
}

/**
 * Returns one page of the users who match `query`, with their number.
 * @param query.after The `next` cursor of the previous page.
 * @throws ApiError `bad-request` if the cursor is malformed.
 */
export async function findUsers(
  db: Db,
  query: UserQuery,
  pageSize = PAGE_SIZE,
): Promise<CountedPage<ManagedUser>> {
  const search = query.search?.trim() ?? ''
  const words = parseSearchWords(search)
  if (search && !words.length) return { items: [], total: 0 }
  const criteria = await measureCriteria(db, createCriteria(words, query))
  if (criteria[0]?.size === 0) return { items: [], total: 0 }

  const { items, next } = await (words.length && !query.sort
    ? listByTerm(db, criteria, query, pageSize)
    : listByColumn(db, criteria, query, pageSize))
  const users = await findManagedUsers(
    db,
    items.map(({ id }) => id),
  )
  const total = query.after || next ? await findTalliedCount(db, { ...query, search }) : users.length
  if (total !== undefined) return { items: users, next, total }
  const count = await countMatches(db, criteria)
  return { items: users, next, ...count, total: Math.max(count.total, users.length) }
}

/** Yields every user who matches `filter`, in pages of `pageSize`. */
export async function* iterateUserPages(db: Db, filter: UserFilter, pageSize: number) {
  let cursor: string | undefined
  do {
    const { items, next } = await findUsers(db, { ...filter, after: cursor }, pageSize)
    if (items.length) yield items
    cursor = next
  } while (cursor)
}

function createCriteria(words: string[], { only, group, source }: UserFilter): Criterion[] {
  const createColumnCriterion = (condition: Expression<SqlBool>) => ({
    candidates: eb.selectFrom('user').select('user.id').where(condition),
    condition,
  })
  const createTableCriterion = (candidates: Criterion['candidates']) => ({
    candidates,
    condition: eb.exists(candidates.where(sql<boolean>`"userId" = "user".id`)),
  })
  const criteria: Criterion[] = words.map((word) => ({
    ...createTableCriterion(
      eb
        .selectFrom('userTerm')
        .select('userId as id')
        .where('term', '>=', word)
        .where('term', '<', word + MAX_CODE_POINT),
    ),
    word,
  }))
  if (group)
    criteria.push(
      createTableCriterion(
        eb.selectFrom('userGroup').select('userId as id').where('key', '=', getGroupKey(group)),
      ),
    )
  if (only === 'locked') criteria.push(createTableCriterion(selectLockouts().select('userId as id')))
  else if (only) criteria.push(createColumnCriterion(CONDITION_BY_STATE[only]))
  if (source) criteria.push(createColumnCriterion(eb('user.source', '=', source)))
  return criteria
}

/** Returns `criteria` with their sizes, the most selective first. SQLite's planner has no such statistics. */
async function measureCriteria(db: Db, criteria: Criterion[]): Promise<MeasuredCriterion[]> {
  if (!criteria.length) return []
  const sizes = await db
    .selectNoFrom(
      criteria.map(({ candidates }, index) => {
        const rows = candidates.clearSelect().select(sql.lit(1).as('one')).limit(MAX_CANDIDATE_COUNT)
        return sql`(select count(*) from ${rows} as candidate)`.as(String(index))
      }),
    )
    .executeTakeFirstOrThrow()
  return criteria
    .map((criterion, index) => ({ ...criterion, size: Number(sizes[index]) }))
    .sort((first, second) => first.size - second.size)
}

/** Combines `criteria` into a filter. `is true` keeps the planner from choosing an index for it. */
const combineConditions = (criteria: Criterion[]) =>
  sql<boolean>`(${eb.and(criteria.map(({ condition }) => condition))}) is true`

/** Lists users in the order of the term that matches the most selective word, so exact matches come first. */
async function listByTerm(db: Db, criteria: Criterion[], { after = '' }: UserQuery, pageSize: number) {
  const [cursorWord, cursorTerm = '', cursorEmail = ''] = after.split('\n')
  const resumed = criteria.find(({ word }) => word && word === cursorWord && cursorTerm.startsWith(word))
  const word = (resumed ?? criteria.find(({ word }) => word))?.word ?? ''
  const [term, email] = resumed ? [cursorTerm, cursorEmail] : [word, '']
  const rows = await db
    .selectFrom('userTerm as hit')
    .innerJoin('user', 'user.id', 'hit.userId')
    .select(['user.id', 'hit.email', 'hit.term'])
    .where(sql<boolean>`(hit.term, hit.email) > (${term}, ${email})`)
    .where('hit.term', '<', word + MAX_CODE_POINT)
    .where(combineConditions(criteria.filter((criterion) => criterion.word !== word)))
    // A user with several matching terms appears only at the first of them.
    .where('hit.term', '=', ({ selectFrom }) =>
      selectFrom('userTerm as first')
        .select('first.term')
        .whereRef('first.userId', '=', 'hit.userId')
        .where('first.term', '>=', word)
        .orderBy('first.term')
        .limit(1),
    )
    .orderBy('hit.term')
    .orderBy('hit.email')
    .limit(pageSize + 1)
    .execute()
  return createPage(rows, pageSize, (row) => `${word}\n${row.term}\n${row.email}`)
}

/** Sorts the candidates of a selective criterion. Without one, matches are frequent, so it scans the sort index. */
async function listByColumn(
  db: Db,
  criteria: MeasuredCriterion[],
  { sort = 'email', after }: UserQuery,
  pageSize: number,
): Promise<Page<{ id: string }>> {
  const direction = sort.startsWith('-') ? 'desc' : 'asc'
  const column = SORT_COLUMNS[sort.replace(/^-/, '') as keyof typeof SORT_COLUMNS]
  const keyColumns = [...new Set([column, 'email'] as const)]
  let query = db
    .selectFrom('user')
    .select(['user.id', ...keyColumns])
    .limit(pageSize + 1)
  for (const keyColumn of keyColumns) query = query.orderBy(keyColumn, direction)

  const [first, ...others] = criteria
  const isSelective = first && first.size < MAX_CANDIDATE_COUNT
  if (isSelective) query = query.where(sql<boolean>`"user".id in ${first.candidates}`)
  query = query.where(combineConditions(isSelective ? others : criteria))

  if (after) {
    const [value = '', email = ''] = after.split('\n')
    const time = new Date(value)
    if (column === 'lastSignInAt' && !(time.getTime() >= 0 && time.getUTCFullYear() <= 9999))
      throw new ApiError('bad-request')
    const key = sql.join(keyColumns.map((name) => sql.ref(name)))
    const cursor = sql.join([column === 'lastSignInAt' ? time : value, email].slice(0, keyColumns.length))
    query = query.where(sql<boolean>`(${key}) ${sql.raw(direction === 'asc' ? '>' : '<')} (${cursor})`)
  }
  return createPage(await query.execute(), pageSize, (row) =>
    keyColumns.map((name) => (row[name] instanceof Date ? row[name].toISOString() : row[name])).join('\n'),
  )
}

/** Counts exactly if a criterion is selective, and otherwise among the first of its candidates. */
async function countMatches(db: Db, [first, ...others]: MeasuredCriterion[]) {
  if (!first) return { total: 0 }
  const isSelective = first.size < MAX_CANDIDATE_COUNT
  const candidates = first.candidates.limit(isSelective ? MAX_CANDIDATE_COUNT : SAMPLED_CANDIDATE_COUNT)
  const query = others.length
    ? sql`select count(*) as total from "user" where id in ${candidates} and ${combineConditions(others)}`
    : sql`select count(distinct id) as total from ${candidates} as candidate`
  const { rows } = await query.$castTo<{ total: number | string }>().execute(db)
  return { total: Number(rows[0]?.total), totalIsLowerBound: !isSelective || undefined }
}
