import type { Db } from '../../database/tables.ts'

/** Returns a user's TOTP credential, which may be a pending enrollment. */
export const findTotp = (db: Db, userId: string) =>
  db.selectFrom('totp').selectAll().where('userId', '=', userId).executeTakeFirst()

export const isTotpEnrolled = async (db: Db, userId: string) =>
  Boolean((await findTotp(db, userId))?.verified)

/** Stores a pending enrollment, unless the user is enrolled or already has one with this `enrollmentId`. */
export async function upsertPendingTotp(
  db: Db,
  { userId, ...pending }: { userId: string; enrollmentId: string; encryptedSecret: string },
): Promise<void> {
  await db
    .insertInto('totp')
    .values({ userId, ...pending, encryptedRecoveryCodes: '', verified: false })
    .onConflict((conflict) =>
      conflict
        .column('userId')
        .doUpdateSet({ ...pending, replacesKey: true })
        .where('totp.verified', '=', false)
        .where('totp.enrollmentId', 'is distinct from', pending.enrollmentId),
    )
    .execute()
}

/** Completes the pending enrollment if its key is still `encryptedSecret`. Returns whether it did. */
export async function markTotpVerified(
  db: Db,
  userId: string,
  encryptedSecret: string,
  encryptedRecoveryCodes: string,
): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('totp')
    .set({ verified: true, encryptedRecoveryCodes, recoveryCodesUnsaved: true, enrollmentId: null })
    .where('userId', '=', userId)
    .where('encryptedSecret', '=', encryptedSecret)
    .where('verified', '=', false)
    .executeTakeFirst()
  return numUpdatedRows > 0
}

/**
 * Updates the recovery codes of an enrolled user. Returns whether it did.
 * @param expectedCiphertext If set, the update is a compare-and-swap on `encryptedRecoveryCodes`.
 */
export async function updateRecoveryCodes(
  db: Db,
  userId: string,
  changes: { encryptedRecoveryCodes?: string; recoveryCodesUnsaved: boolean },
  expectedCiphertext?: string,
): Promise<boolean> {
  const query = db.updateTable('totp').set(changes).where('userId', '=', userId).where('verified', '=', true)
  const { numUpdatedRows } = await (
    expectedCiphertext ? query.where('encryptedRecoveryCodes', '=', expectedCiphertext) : query
  ).executeTakeFirst()
  return numUpdatedRows > 0
}

/** Deletes a user's TOTP credential and recovery codes. */
export async function deleteTotp(db: Db, userId: string): Promise<void> {
  await db.deleteFrom('totp').where('userId', '=', userId).execute()
}
