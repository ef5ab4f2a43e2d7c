import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'

/** Backdates the authentication of all sessions of a running portal by an hour, so that none is recent. */
export function ageSessions({ baseDirectory }) {
  using database = new DatabaseSync(join(baseDirectory, 'data/foyer.db'), { timeout: 5000 })
  database
    .prepare('update session set authenticatedAt = ?')
    .run(new Date(Date.now() - 3_600_000).toISOString())
}
