import type { Migration } from 'kysely/migration'
import * as accounts from './001-accounts.ts'
import * as throttle from './002-throttle.ts'
import * as signInMethods from './003-sign-in-methods.ts'
import * as administration from './004-administration.ts'
import * as ownSessions from './005-own-sessions.ts'
import * as gate from './006-gate.ts'
import * as oidcProvider from './007-oidc-provider.ts'
import * as userAdministration from './008-user-administration.ts'
import * as mailQueue from './009-mail-queue.ts'

/** All migrations. They run in name order, on SQLite and PostgreSQL. Never change what a released one does. */
export const migrations: Record<string, Migration> = {
  '001-accounts': accounts,
  '002-throttle': throttle,
  '003-sign-in-methods': signInMethods,
  '004-administration': administration,
  '005-own-sessions': ownSessions,
  '006-gate': gate,
  '007-oidc-provider': oidcProvider,
  '008-user-administration': userAdministration,
  '009-mail-queue': mailQueue,
}
