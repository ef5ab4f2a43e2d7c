import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import type { BulkAction, Invitation, ManagedUser } from '../../shared/portal/admin.ts'
import type { AuditEvent } from '../../shared/portal/audit.ts'
import { recordAuditEvent, type AuditAuthor } from '../audit/repository.ts'
import { listChangeEntries } from '../audit/user-changes.ts'
import { issueLink, LINK_LIFETIME_HOURS, revokeLinks, type PasswordLink } from '../auth/links/links.ts'
import { deletePasskeys } from '../auth/passkey/repository.ts'
import { clearUserRateLimits } from '../auth/rate-limit.ts'
import { deleteTotp } from '../auth/totp/repository.ts'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { revokeUserSessions } from '../sessions/sessions.ts'
import { isInAnyGroup } from '../users/groups.ts'
import { validateGroups, validateIdentity, type Identity } from '../users/identity.ts'
import { getManagedUser } from '../users/managed-user.ts'
import {
  deleteUser,
  insertUser,
  isUniqueViolation,
  selectActiveAdmins,
  updateUser,
} from '../users/repository.ts'
import { getEditableFields } from './permissions.ts'

export interface UserWithLink {
  user: ManagedUser
  link: PasswordLink
}

export type UserService = ReturnType<typeof createUserService>

/** An operation on one user, in a transaction. It resolves to whether it changed anything. */
type Operation = (db: Db, user: ManagedUser) => Promise<boolean>

/** The unique indexes detect a conflict, because a check before the write would race. */
function rethrowAsNameTaken(error: unknown): never {
  throw isUniqueViolation(error) ? new ApiError('name-taken') : error
}

/**
 * Creates the operations on users that the admin pages and the CLI share. Each commits together with its audit entry.
 * One that takes an `id` throws `no-such-user`, or `last-admin` if it would leave no admin who can sign in.
 *
 * @param author The admin's email and IP address, for the audit log. The CLI has neither.
 */
export function createUserService(context: ServerContext, author: AuditAuthor = {}) {
  const recordEvent = (db: Db, user: { email: string }, event: AuditEvent, detail?: string) =>
    recordAuditEvent(db, { ...author, event, subject: user.email, detail })

  /** Runs `change` in a transaction, which is rolled back if it removes the last active admin. */
  const runChange = <Result>(change: (db: Db) => Promise<Result>) =>
    context.db.transaction().execute(async (db) => {
      // Concurrent changes are serialized: on PostgreSQL by row locks, taken in id order to avoid deadlocks, and on
      // SQLite by its single writer.
      const admins = selectActiveAdmins(db)
      const isPostgres = context.database.type === 'postgres'
      const adminsBefore = await (isPostgres ? admins.orderBy('user.id').forUpdate() : admins).execute()
      const result = await change(db)
      if (adminsBefore.length && !(await admins.limit(1).executeTakeFirst())) throw new ApiError('last-admin')
      return result
    })

  const changeUser = <Result>(id: string, change: (db: Db, user: ManagedUser) => Promise<Result>) =>
    runChange(async (db) => change(db, await getManagedUser(db, id)))

  function assertEditable(user: ManagedUser, field: 'identity' | 'groups' | 'admin') {
    if (!getEditableFields(context.config, user)[field]) throw new ApiError('managed-elsewhere')
  }

  async function replaceGroups(db: Db, user: ManagedUser, groups: string[], expectedVersion: number) {
    assertEditable(user, 'groups')
    await updateUser(db, user.id, { groups }, expectedVersion)
    await recordEvent(db, user, 'groups-changed', groups.join(', '))
  }

  async function setDisabled(db: Db, user: ManagedUser, disabled: boolean) {
    if (user.disabled === disabled) return false
    await updateUser(db, user.id, { disabled })
    // Enabling revokes too, because a sign-in that raced with disabling may have left a session.
    await revokeUserSessions(db, user.id)
    await revokeLinks(db, user.id)
    await recordEvent(db, user, disabled ? 'user-disabled' : 'user-enabled')
    return true
  }

  const operations = {
    disable: (db, user) => setDisabled(db, user, true),
    enable: (db, user) => setDisabled(db, user, false),
    async unlock(db, user) {
      await clearUserRateLimits(db, user.id)
      if (user.lockedUntil) await recordEvent(db, user, 'user-unlocked')
      return Boolean(user.lockedUntil)
    },
    async 'end-sessions'(db, user) {
      await revokeUserSessions(db, user.id)
      await recordEvent(db, user, 'sessions-ended')
      return true
    },
    async delete(db, user) {
      await deleteUser(db, user.id)
      await recordEvent(db, user, 'user-deleted')
      return true
    },
  } satisfies Record<string, Operation>

  function createOperation(bulkAction: BulkAction): Operation {
    if (!('group' in bulkAction)) return operations[bulkAction.action]
    const isAddition = bulkAction.action === 'add-to-group'
    const names = isAddition ? validateGroups([bulkAction.group]) : [bulkAction.group.trim()]
    if (!names[0]) throw new ApiError('invalid-groups')
    return async (db, user) => {
      const groups = isAddition
        ? [...user.groups, ...names.filter((name) => !isInAnyGroup(user.groups, [name]))]
        : user.groups.filter((group) => !isInAnyGroup([group], names))
      if (groups.length === user.groups.length) return false
      assertEditable(user, 'groups')
      await replaceGroups(db, user, isAddition ? validateGroups(groups) : groups, user.version)
      return true
    }
  }

  async function replaceLink(db: Db, user: ManagedUser): Promise<UserWithLink> {
    if (user.source !== 'local') throw new ApiError('managed-elsewhere')
    if (user.disabled) throw new ApiError('user-disabled')
    await revokeLinks(db, user.id)
    await recordEvent(db, user, 'link-issued')
    const lifetimeHours = LINK_LIFETIME_HOURS[user.invited ? 'invitation' : 'adminReset']
    return { user, link: await issueLink({ db, url: context.url }, user, lifetimeHours) }
  }

  return {
    /** Creates a local user without a password, and a link that sets one. Throws `name-taken`. */
    async inviteUser({ groups = [], admin, ...identity }: Invitation): Promise<UserWithLink> {
      const fields = { ...validateIdentity(identity), groups: validateGroups(groups), admin }
      return context.db
        .transaction()
        .execute(async (db) => {
          const user = await insertUser(db, fields)
          await recordEvent(db, user, 'user-created', admin ? 'admin' : undefined)
          if (user.groups.length) await recordEvent(db, user, 'groups-changed', user.groups.join(', '))
          return replaceLink(db, await getManagedUser(db, user.id))
        })
        .catch(rethrowAsNameTaken)
    },

    /** Replaces the name, email and username of a local user. Throws `name-taken` or `stale-version`. */
    setIdentity: (id: string, input: Identity, expectedVersion?: number) =>
      changeUser(id, async (db, user) => {
        assertEditable(user, 'identity')
        const { username = null, ...identity } = validateIdentity(input)
        const updated = await updateUser(db, id, { ...identity, username }, expectedVersion)
        // A link that went to the old address must not open the account.
        if (updated.email !== user.email) await revokeLinks(db, id)
        for (const entry of listChangeEntries(user, updated))
          await recordAuditEvent(db, { ...author, ...entry })
      }).catch(rethrowAsNameTaken),

    /** Applies `action` to all users in `ids`, or to none if it fails for one. Returns the number that changed. */
    async applyBulkAction(ids: string[], action: BulkAction): Promise<number> {
      const operation = createOperation(action)
      return runChange(async (db) => {
        let changedCount = 0
        // In id order, so that concurrent actions cannot deadlock.
        for (const id of [...new Set(ids)].sort()) {
          if (await operation(db, await getManagedUser(db, id))) changedCount++
          await yieldToEventLoop()
        }
        return changedCount
      })
    },

    /** Creates a password link, and revokes the earlier ones. Throws `managed-elsewhere` or `user-disabled`. */
    issueLink: (id: string) => changeUser(id, replaceLink),

    /** Replaces the groups. Throws `stale-version` unless the user is still at `expectedVersion`. */
    setGroups: (id: string, groups: string[], expectedVersion: number) =>
      changeUser(id, (db, user) => replaceGroups(db, user, validateGroups(groups), expectedVersion)),

    setAdmin: (id: string, admin: boolean) =>
      changeUser(id, async (db, user) => {
        assertEditable(user, 'admin')
        await updateUser(db, id, { admin })
        await recordEvent(db, user, admin ? 'admin-granted' : 'admin-revoked')
      }),

    setDisabled: (id: string, disabled: boolean) =>
      changeUser(id, operations[disabled ? 'disable' : 'enable']),

    /** Deletes the user's rate limit counters. Returns whether the user was locked out. */
    unlockUser: (id: string) => changeUser(id, operations.unlock),

    /** Removes TOTP, recovery codes and passkeys, and lifts lockouts. Sessions end, since a lost phone may have one. */
    resetFactors: (id: string) =>
      changeUser(id, async (db, user) => {
        // Before the removal, to stop a concurrent registration; after it, to stop a concurrent passkey sign-in.
        await revokeUserSessions(db, id)
        await deleteTotp(db, id)
        await deletePasskeys(db, id)
        await revokeUserSessions(db, id)
        await clearUserRateLimits(db, id)
        await recordEvent(db, user, 'factors-reset')
      }),

    revokeSessions: (id: string) => changeUser(id, operations['end-sessions']),

    deleteUser: (id: string) => changeUser(id, operations.delete),
  }
}
