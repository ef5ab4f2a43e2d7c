import type { UserDetails } from '../../shared/portal/admin.ts'
import { isGroupSource } from '../config/admin.ts'
import type { Config } from '../config/schema.ts'
import { findAdminGroups } from '../users/groups.ts'
import type { User } from '../users/user.ts'

/** Returns which fields of a user an admin can change. The user's source would overwrite the others. */
export const getEditableFields = (
  config: Config,
  { source }: Pick<User, 'source'>,
): UserDetails['editable'] => ({
  identity: source === 'local',
  groups: source !== 'directory' && !isGroupSource(config, source),
  admin: !findAdminGroups(config, source),
})
