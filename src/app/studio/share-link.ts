import * as v from 'valibot'
import { createBackdropSchema } from '@/shared/backdrop-schema.ts'
import type { BackdropConfig } from '@/shared/page-config.ts'
import { colorSchema } from '@/shared/schema-parts.ts'
import { listSettings, type Draft } from './draft.ts'

/** Chrome opens no longer URL. */
export const MAX_LINK_LENGTH = 2_000_000

/** Without options, the backdrop schema rejects media URLs and shader source. */
const draftSchema = v.object({
  accent: colorSchema,
  landing: createBackdropSchema(),
  login: createBackdropSchema(),
})

function removeFileSettings(config: BackdropConfig): BackdropConfig {
  const settings = listSettings(config).filter(({ kind }) => kind !== 'media' && kind !== 'shader')
  return { ...config, settings: Object.fromEntries(settings.map(({ name, value }) => [name, value])) }
}

/** Encodes `draft`, without media or shader source, as a URL fragment. A fragment is never sent in a request. */
export function encodeDraft({ accent, landing, login }: Draft): string {
  return encodeURIComponent(
    JSON.stringify({ accent, landing: removeFileSettings(landing), login: removeFileSettings(login) }),
  )
}

/** Returns the draft in `fragment`, or undefined if it is truncated or invalid. */
export function decodeDraft(fragment: string): Draft | undefined {
  try {
    return v.parse(draftSchema, JSON.parse(decodeURIComponent(fragment)))
  } catch {
    return undefined
  }
}
