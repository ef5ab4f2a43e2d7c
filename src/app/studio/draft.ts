import type { Brand } from '@/backdrop/core/effect.ts'
import type { SettingValues } from '@/backdrop/core/settings.ts'
import { effects } from '@/backdrop/effects/index.ts'
import { resolveBackdropConfig } from '@/backdrop/effects/resolve-config.ts'
import type { BackdropConfig, BackdropPage } from '@/shared/page-config.ts'

/** All that the studio edits. */
export type Draft = { accent: string } & Record<BackdropPage, BackdropConfig>

/** Returns `config` with `changes`. Settings that equal the preset's are omitted, which keeps the YAML short. */
export function updateSettings(config: BackdropConfig, changes: SettingValues, brand: Brand): BackdropConfig {
  const presetSettings = resolveBackdropConfig({ ...config, settings: {} }, brand).settings
  const settings = Object.entries({ ...config.settings, ...changes }).filter(
    ([name, value]) => value !== presetSettings[name],
  )
  return { ...config, settings: Object.fromEntries(settings) }
}

/** Returns the entries of `config.settings`, each with the kind of its setting. */
export const listSettings = ({ effect, settings = {} }: BackdropConfig) =>
  Object.entries(settings).map(([name, value]) => ({
    name,
    value,
    kind: effects[effect].settings[name]?.kind,
  }))
