import { join } from 'node:path'

/** Resolves `path` against the root of Foyer's package. src/server and dist/server are at the same depth in it. */
export const resolvePackagePath = (path: string) => join(import.meta.dirname, '../..', path)
