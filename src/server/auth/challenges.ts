import { createHash, randomBytes } from 'node:crypto'
import type { ExpressionBuilder } from 'kysely'
import type { Db, Tables } from '../database/tables.ts'
import { getMaxTrustedTime } from '../runtime/clock.ts'

export type ChallengeKind =
  | 'app-code'
  | 'mfa'
  | 'used-code'
  | 'passkey-authentication'
  | 'passkey-registration'
  | 'setup'
  | 'sso'
  | 'sso-logout'

export interface Challenge<Data = undefined> {
  userId?: string
  data: Data
}

export interface NewChallenge {
  kind: ChallengeKind
  /** The secret that retrieves the challenge. Only its hash is stored. */
  token: string
  /** Revoking this user's sessions deletes the challenge. */
  userId?: string
  /** Any JSON value. */
  data?: unknown
  lifetimeMs: number
}

/** Returns 256 random bits as base64url. */
export const generateToken = () => randomBytes(32).toString('base64url')

/** Returns the form in which `token` is stored, so that a copy of the database does not reveal it. */
export const hashToken = (token: string) => createHash('sha256').update(token).digest('hex')

const createTimestamps = (lifetimeMs: number) => ({
  createdAt: new Date(),
  expiresAt: new Date(Date.now() + lifetimeMs),
})

/** Stores a challenge. It replaces any earlier one with the same `token`. */
export async function createChallenge(
  db: Db,
  { kind, token, userId, data, lifetimeMs }: NewChallenge,
): Promise<void> {
  const fields = {
    kind,
    userId: userId ?? null,
    data: JSON.stringify(data) ?? null,
    ...createTimestamps(lifetimeMs),
  }
  await db
    .insertInto('challenge')
    .values({ key: hashToken(token), ...fields })
    .onConflict((conflict) => conflict.column('key').doUpdateSet(fields))
    .execute()
}

const toChallenge = <Data>(row: { userId: string | null; data: string | null }): Challenge<Data> => ({
  userId: row.userId ?? undefined,
  data: row.data ? JSON.parse(row.data) : undefined,
})

/** Returns the unexpired challenge for `token`, without consuming it. */
export async function findChallenge<Data = undefined>(
  db: Db,
  kind: ChallengeKind,
  token: string,
): Promise<Challenge<Data> | undefined> {
  const row = await db
    .selectFrom('challenge')
    .select(['userId', 'data'])
    .where(matchChallenge(kind, token))
    .executeTakeFirst()
  return row && toChallenge(row)
}

/** Deletes and returns the unexpired challenge for `token`. Of concurrent callers on any instance, one gets it. */
export async function consumeChallenge<Data = undefined>(
  db: Db,
  kind: ChallengeKind,
  token: string,
): Promise<Challenge<Data> | undefined> {
  const row = await db
    .deleteFrom('challenge')
    .where(matchChallenge(kind, token))
    .returning(['userId', 'data'])
    .executeTakeFirst()
  return row && toChallenge(row)
}

/** Deletes all challenges of one `kind`. */
export async function deleteChallenges(db: Db, kind: ChallengeKind): Promise<void> {
  await db.deleteFrom('challenge').where('kind', '=', kind).execute()
}

/**
 * Replay protection. Returns true for the first call with `key` within `lifetimeMs`, across all instances.
 * @param key Stored as it is, so it must not be a secret. It must be unique across kinds.
 */
export async function claimOnce(db: Db, kind: ChallengeKind, key: string, lifetimeMs: number) {
  const timestamps = createTimestamps(lifetimeMs)
  const row = await db
    .insertInto('challenge')
    .values({ key, kind, ...timestamps })
    .onConflict((conflict) =>
      conflict.column('key').doUpdateSet(timestamps).where('challenge.expiresAt', '<', new Date()),
    )
    .returning('key')
    .executeTakeFirst()
  return row !== undefined
}

const matchChallenge = (kind: ChallengeKind, token: string) => (eb: ExpressionBuilder<Tables, 'challenge'>) =>
  eb.and([
    eb('key', '=', hashToken(token)),
    eb('kind', '=', kind),
    eb('expiresAt', '>', new Date()),
    eb('createdAt', '<=', new Date(getMaxTrustedTime())),
  ])
