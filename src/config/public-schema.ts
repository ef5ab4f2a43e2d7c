import { readFileSync, statSync } from 'node:fs'
import * as v from 'valibot'
import type { ShaderSetting } from '../backdrop/core/settings.ts'
import type { EffectId } from '../backdrop/effects/index.ts'
import { createBackdropSchema } from '../shared/backdrop-schema.ts'
import type { PageConfig } from '../shared/page-config.ts'
import {
  booleanSchema,
  colorSchema,
  createObjectSchema,
  createOptionalSchema,
  createStringSchema,
} from '../shared/schema-parts.ts'
import { IMAGE_EXTENSIONS, VIDEO_EXTENSIONS, type LocalFiles } from './local-files.ts'

const SHADER_EXTENSIONS = ['.glsl', '.frag']

const INVALID_URL_MESSAGE =
  'must be a URL such as https://login.example.com, with no query, fragment or password'

/** The output ends with a slash, so that relative URLs resolve under it. */
const portalUrlSchema = v.pipe(
  createStringSchema(200),
  v.regex(/^https?:\/\/[^\s/\\?#@]+(\/[\w.~-]+)*\/?$/, INVALID_URL_MESSAGE),
  v.url(INVALID_URL_MESSAGE),
  v.transform((url) => new URL(url.replace(/\/?$/, '/')).href),
)

/** Accepts the path of a shader file, and outputs its source code. */
function createShaderFileSchema(files: LocalFiles, { maxLength }: ShaderSetting) {
  return v.pipe(
    files.schema(SHADER_EXTENSIONS),
    v.rawTransform(({ dataset: { value: url }, addIssue, NEVER }) => {
      const path = files.paths.get(url)
      if (path && statSync(path).size <= maxLength) return readFileSync(path, 'utf8').replace(/^\uFEFF/, '')
      addIssue({ message: path ? `${path} is larger than ${maxLength} bytes` : 'must name a file' })
      return NEVER
    }),
  )
}

/** Returns the schema of a backdrop in foyer.yaml, whose `media` and `shader` settings are paths of local files. */
export const createBackdropFileSchema = (files: LocalFiles, defaultEffect?: EffectId) =>
  createBackdropSchema({
    defaultEffect,
    media: ({ video }) => files.schema(video ? [...IMAGE_EXTENSIONS, ...VIDEO_EXTENSIONS] : IMAGE_EXTENSIONS),
    shader: (descriptor) => createShaderFileSchema(files, descriptor),
  })

/** Returns the schema of the keys that the server and the static build share. It adds the named files to `files`. */
export function createPublicSchema(files: LocalFiles) {
  const brandSchema = createObjectSchema({
    name: createOptionalSchema(
      'The name on every page',
      v.pipe(createStringSchema(100), v.trim(), v.nonEmpty('is empty')),
      'Foyer',
    ),
    logo: createOptionalSchema('An image file, relative to this file', files.schema(IMAGE_EXTENSIONS)),
    accent: createOptionalSchema('The colour of buttons, links and the brand preset', colorSchema, '#3b82f6'),
    css: createOptionalSchema("A style sheet that loads after Foyer's own", files.schema(['.css'])),
  })
  const backdropSchema = createObjectSchema({
    landing: createOptionalSchema("The landing page's backdrop", createBackdropFileSchema(files, 'crt'), {}),
    login: createOptionalSchema("The sign-in page's backdrop", createBackdropFileSchema(files, 'clouds'), {}),
    visitorsMayChoose: createOptionalSchema(
      'Whether visitors may pick another backdrop',
      booleanSchema,
      true,
    ),
  })
  return createObjectSchema({
    url: createOptionalSchema('The public URL. A path in it makes a sub-path deployment.', portalUrlSchema),
    brand: createOptionalSchema('Name, logo and colour', brandSchema, {}),
    backdrop: createOptionalSchema('The animated backdrops', backdropSchema, {}),
    studio: createOptionalSchema('Whether the backdrop editor at /studio is enabled', booleanSchema, true),
  })
}

export type PublicConfig = v.InferOutput<ReturnType<typeof createPublicSchema>>

/** Selects the public keys by name, so that a new section stays out of the page until it is listed here. */
export const createPageConfig = ({ brand, backdrop, studio }: PublicConfig): PageConfig => ({
  brand,
  backdrop,
  studio,
})

/** Returns the path of `url`, which starts and ends with a slash. */
export const getBasePath = ({ url }: PublicConfig) => (url ? new URL(url).pathname : '/')
