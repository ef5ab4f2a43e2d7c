import { randomUUID } from 'node:crypto'
import { extname } from 'node:path'
import * as v from 'valibot'
import { IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, type LocalFiles } from '../../config/local-files.ts'
import { createBackdropSchema } from '../../shared/backdrop-schema.ts'
import { BACKDROP_PAGES, type BackdropConfig, type BackdropPage } from '../../shared/page-config.ts'
import type { ServerContext } from '../context.ts'
import type { Db } from '../database/tables.ts'
import { ApiError } from '../http/api-error.ts'
import { log } from '../runtime/log.ts'

/** The table has at most this one row. */
const ROW_ID = 'portal'
const UNKNOWN_MEDIA = 'unknown-media'
/** How long a page request waits for the database before it uses the cached backdrops. */
const REFRESH_TIMEOUT_MS = 250

/** The backdrops that an admin published from the studio. They override `backdrop` in foyer.yaml. */
export type PublishedBackdrops = Record<BackdropPage, BackdropConfig>

type BackdropContext = Pick<ServerContext, 'db' | 'files'>

/** Media must be a file that foyer.yaml names: the server has no other, and the CSP allows no other origin. */
function createPublishedBackdropSchema(files: LocalFiles) {
  return createBackdropSchema({
    media({ video }) {
      const extensions = video ? [...IMAGE_EXTENSIONS, ...VIDEO_EXTENSIONS] : IMAGE_EXTENSIONS
      const isKnownMedia = (url: string) =>
        !url || (files.paths.has(url) && extensions.includes(extname(url)))
      return v.pipe(v.string(), v.check(isKnownMedia, UNKNOWN_MEDIA))
    },
    shader: ({ maxLength }) => v.pipe(v.string(), v.maxLength(maxLength)),
  })
}

/**
 * Validates `input` and stores it for every instance.
 *
 * @throws {ApiError} `unknown-media` or `invalid-look`.
 */
export async function publishBackdrops(
  { db, files }: BackdropContext,
  input: unknown,
): Promise<PublishedBackdrops> {
  const schema = createPublishedBackdropSchema(files)
  const result = v.safeParse(v.object({ landing: schema, login: schema }), input, { abortEarly: true })
  if (!result.success)
    throw new ApiError(result.issues[0].message === UNKNOWN_MEDIA ? UNKNOWN_MEDIA : 'invalid-look')
  const columns = { version: randomUUID(), backdrops: JSON.stringify(result.output) }
  await db
    .insertInto('publishedBackdrop')
    .values({ id: ROW_ID, ...columns })
    .onConflict((conflict) => conflict.column('id').doUpdateSet(columns))
    .execute()
  return result.output
}

/** Returns every page to its backdrop in foyer.yaml. */
export async function unpublishBackdrops(db: Db): Promise<void> {
  await db.deleteFrom('publishedBackdrop').execute()
}

/**
 * Returns the published backdrops, or undefined if there are none. One that is no longer valid, as after its
 * effect or its media file was removed, is omitted.
 */
export async function readPublishedBackdrops({
  db,
  files,
}: BackdropContext): Promise<Partial<PublishedBackdrops> | undefined> {
  const row = await db.selectFrom('publishedBackdrop').select('backdrops').executeTakeFirst()
  if (!row) return undefined
  const stored = Object(JSON.parse(row.backdrops))
  const schema = createPublishedBackdropSchema(files)
  return Object.fromEntries(
    BACKDROP_PAGES.flatMap((page) => {
      const { success, output } = v.safeParse(schema, stored[page])
      return success ? [[page, output]] : []
    }),
  )
}

/**
 * Creates a function that returns the published backdrops, as the same object until they change. Each call reads
 * their version, so every instance follows at once. If the database is down or slow, it returns the cached value.
 */
export function createBackdropCache(context: BackdropContext) {
  let cache: { version?: string; backdrops?: Partial<PublishedBackdrops> } = {}
  let pendingRefresh: Promise<void> | undefined

  async function refreshCache() {
    const row = await context.db.selectFrom('publishedBackdrop').select('version').executeTakeFirst()
    if (row?.version !== cache.version)
      cache = { version: row?.version, backdrops: await readPublishedBackdrops(context) }
  }

  // Concurrent requests share one refresh, so those behind a hung query neither accumulate nor wait again.
  function startRefresh() {
    return new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, REFRESH_TIMEOUT_MS)
      void refreshCache()
        .catch((error) => log.warn('backdrop-refresh-failed', { error }))
        .then(() => {
          clearTimeout(timer)
          pendingRefresh = undefined
          resolve()
        })
    })
  }

  return async () => {
    await (pendingRefresh ??= startRefresh())
    return cache.backdrops
  }
}
