import type { User } from '../users/user.ts'
import type { AuditEntry } from './repository.ts'

/** Returns the audit entries that describe the difference between two versions of a user. Empty if they are equal. */
export function listChangeEntries(before: User, after: User): AuditEntry[] {
  const entries: AuditEntry[] = []
  const [oldName, newName] = [before, after].map(({ email, username }) =>
    username ? `${email} (${username})` : email,
  )
  // The audit log is searched by email, so an entry under each email links it to the other.
  if (oldName !== newName)
    for (const subject of new Set([before.email, after.email]))
      entries.push({ event: 'user-renamed', subject, detail: `${oldName} → ${newName}` })
  const subject = after.email
  if (before.name !== after.name)
    entries.push({ event: 'name-changed', subject, detail: `${before.name} → ${after.name}` })
  if (JSON.stringify(before.groups) !== JSON.stringify(after.groups))
    entries.push({ event: 'groups-changed', subject, detail: after.groups.join(', ') })
  if (before.admin !== after.admin)
    entries.push({ event: after.admin ? 'admin-granted' : 'admin-revoked', subject })
  return entries
}
