import * as v from 'valibot'
import { IMAGE_EXTENSIONS, type LocalFiles } from '../../config/local-files.ts'
import { createBackdropFileSchema } from '../../config/public-schema.ts'
import {
  booleanSchema,
  createArraySchema,
  createEnumSchema,
  createGroupListSchema,
  createObjectSchema,
  createOptionalSchema,
  createRequiredSchema,
  createStringSchema,
} from '../../shared/schema-parts.ts'
import { normalizePathSegments } from './normalize-path.ts'
import { oidcClientSchema } from './oidc.ts'

const INVALID_URL_MESSAGE =
  'must be a URL such as https://wiki.example.com, with no wildcard, query, fragment or password'

const createLabelSchema = (maxLength: number) =>
  v.pipe(createStringSchema(maxLength), v.trim(), v.normalize('NFC'), v.nonEmpty('is empty'))

const isUnambiguousPath = (path: string) =>
  !/\/\/|%2f|%5c/i.test(path) && normalizePathSegments(path) !== undefined

const appUrlSchema = v.pipe(
  createStringSchema(500),
  // JSON Schema patterns have no case-insensitive flag.
  v.regex(/^[hH][tT]{2}[pP][sS]?:\/\/[^\s/\\?#@*]*[^\s/\\?#@*.](\/[^\\?#;*]*)?$/, INVALID_URL_MESSAGE),
  v.url(INVALID_URL_MESSAGE),
  v.transform((url) => new URL(url).href),
  v.check(
    (url) => isUnambiguousPath(new URL(url).pathname),
    'has a path that servers read in different ways. Write it with single, unencoded slashes.',
  ),
)

/** The output is percent-encoded as a browser sends it, and ends with a slash. */
const publicPathSchema = v.pipe(
  createStringSchema(500),
  v.regex(
    /^\/[^\\?#;*]*$/,
    'must be a path such as /api/webhooks, with no wildcard or query. It includes everything under it.',
  ),
  v.transform((path) =>
    path
      .toWellFormed()
      .replace(/[^!-~]+|["<>^`{}]/g, encodeURI)
      .replace(/\/?$/, '/'),
  ),
  v.check(
    isUnambiguousPath,
    'is a path that servers read in different ways. Write it with single, unencoded slashes, and no "..".',
  ),
)

const createAppSchema = (files: LocalFiles) =>
  createObjectSchema({
    name: createRequiredSchema('The name in the launcher and on the sign-in page', createLabelSchema(100)),
    url: createRequiredSchema("The app's URL. With a path, the app is only what is under it.", appUrlSchema),
    groups: createOptionalSchema(
      'The groups whose members may open the app, by name or DN. Default: every signed-in user.',
      v.pipe(
        createGroupListSchema(),
        v.nonEmpty('is empty. Name a group, or remove the key to allow every signed-in user.'),
      ),
    ),
    secondFactor: createOptionalSchema(
      'Requires a session with a second factor. A user without one is asked to add it.',
      booleanSchema,
      false,
    ),
    publicPaths: createOptionalSchema(
      "Paths on the app's host that anyone may request, such as /api/webhooks. The app gets no identity there.",
      createArraySchema(publicPathSchema),
      [],
    ),
    accessTokens: createOptionalSchema(
      'Lets users create personal access tokens for this app, for Git and scripts',
      booleanSchema,
      false,
    ),
    corsPreflight: createOptionalSchema(
      'Passes CORS preflights from other listed apps, with no identity. Turn it off if the app answers OPTIONS like GET.',
      booleanSchema,
      true,
    ),
    headerEncoding: createOptionalSchema(
      'How the Remote-* headers carry text outside ASCII: percent-encoded, or as UTF-8 bytes',
      createEnumSchema('encoding', ['percent', 'utf-8']),
      'percent',
    ),
    description: createOptionalSchema('A line under the name in the launcher', createLabelSchema(200)),
    icon: createOptionalSchema('An image file, relative to this file', files.schema(IMAGE_EXTENSIONS)),
    backdrop: createOptionalSchema(
      "The sign-in page's backdrop for a user who is redirected from this app",
      createBackdropFileSchema(files, 'clouds'),
    ),
    oidc: oidcClientSchema,
  })

/** Returns the schema of the `apps` key. It adds the files that the apps name to `files`. */
export const createAppsSchema = (files: LocalFiles) =>
  createOptionalSchema(
    'The apps that the gate guards and the launcher lists',
    createArraySchema(createAppSchema(files)),
    [],
  )

export type App = v.InferOutput<ReturnType<typeof createAppSchema>>
