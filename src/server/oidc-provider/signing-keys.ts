import { calculateJwkThumbprint, exportJWK, generateKeyPair, type JWK } from 'jose'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { DAY_MS } from '../runtime/clock.ts'
import { decryptBytes, encryptBytes } from '../runtime/encryption.ts'

const ALGORITHM = 'RS256'
const ROTATION_INTERVAL_MS = 90 * DAY_MS
/** A key is published this long before it signs, so that clients with a cached key set already have it. */
const PUBLICATION_LEAD_MS = DAY_MS
/** A replaced key is published this much longer, because clients send old ID tokens as `id_token_hint`. */
const RETENTION_MS = 30 * DAY_MS

type KeyContext = Pick<ServerContext, 'db' | 'secret'>

/** Returns the published private keys, starting with the one that signs. It generates a key when one is due. */
export async function loadSigningKeys(context: KeyContext): Promise<JWK[]> {
  const now = Date.now()
  let rows = await listKeys(context.db)
  const [newest] = rows
  if (!newest || now - new Date(newest.activatesAt).getTime() > ROTATION_INTERVAL_MS) {
    await insertKey(context, (newest?.id ?? 0) + 1, new Date(newest ? now + PUBLICATION_LEAD_MS : now))
    rows = await listKeys(context.db)
  }
  const activeRow = rows.find(({ activatesAt }) => new Date(activatesAt).getTime() <= now) ?? rows.at(-1)
  return rows
    .toSorted((first, second) => Number(second === activeRow) - Number(first === activeRow))
    .map(({ encryptedKey }) => JSON.parse(decryptBytes(context.secret, encryptedKey).toString()))
}

const listKeys = (db: Db) =>
  db
    .selectFrom('oidcKey')
    .selectAll()
    .where((key) => key('expiresAt', 'is', null).or('expiresAt', '>', new Date()))
    .orderBy('id', 'desc')
    .execute()

/** Generates and stores the key `id`, unless another instance has, and schedules the removal of its predecessor. */
async function insertKey({ db, secret }: KeyContext, id: number, activatesAt: Date) {
  const jwk = await exportJWK((await generateKeyPair(ALGORITHM, { extractable: true })).privateKey)
  const json = JSON.stringify({ ...jwk, kid: await calculateJwkThumbprint(jwk), alg: ALGORITHM, use: 'sig' })
  await db.transaction().execute(async (transaction) => {
    await transaction
      .insertInto('oidcKey')
      .values({ id, encryptedKey: encryptBytes(secret, Buffer.from(json)), activatesAt })
      .onConflict((conflict) => conflict.doNothing())
      .execute()
    await transaction
      .updateTable('oidcKey')
      .set({ expiresAt: new Date(activatesAt.getTime() + RETENTION_MS) })
      .where('id', '=', id - 1)
      .execute()
  })
}
