import * as v from 'valibot'
import { listPresetIds } from '../backdrop/core/effect.ts'
import {
  getLabelText,
  isWithinLimits,
  type MediaSetting,
  type SettingDescriptor,
  type ShaderSetting,
} from '../backdrop/core/settings.ts'
import { effectIds, effects, type EffectId } from '../backdrop/effects/index.ts'
import type { BackdropConfig } from '../backdrop/effects/resolve-config.ts'
import {
  booleanSchema,
  colorSchema,
  createEnumSchema,
  createNumberSchema,
  createObjectSchema,
  createOptionalSchema,
  createStringSchema,
  describeUnknownName,
  NOT_A_MAPPING_MESSAGE,
} from './schema-parts.ts'

export interface BackdropSchemaOptions {
  /** The effect of a config that names none. */
  defaultEffect?: EffectId
  /** Returns the schema of a `media` setting. By default only `''` is valid, so a link cannot name a file. */
  media?: (descriptor: MediaSetting) => v.GenericSchema<string>
  /** Returns the schema of a `shader` setting. By default nothing is valid, so a link cannot carry source code. */
  shader?: (descriptor: ShaderSetting) => v.GenericSchema<string>
}

/** Returns the schema of the values of the setting that `descriptor` describes. */
export function createSettingSchema(
  descriptor: SettingDescriptor,
  { media, shader }: BackdropSchemaOptions = {},
): v.GenericSchema {
  switch (descriptor.kind) {
    case 'range':
      return createNumberSchema(descriptor.min, descriptor.max)
    case 'colour':
      return colorSchema
    case 'toggle':
      return booleanSchema
    case 'choice':
      return createEnumSchema('choice', Object.keys(descriptor.options))
    case 'media':
      return media?.(descriptor) ?? v.literal('', 'cannot name a file here')
    case 'shader':
      return shader?.(descriptor) ?? v.never('cannot contain shader source here')
    case 'text':
      return v.pipe(
        createStringSchema(descriptor.maxLength),
        v.rawCheck(({ dataset, addIssue }) => {
          if (dataset.issues) return
          const message = isWithinLimits(descriptor, dataset.value)
            ? descriptor.validate?.(dataset.value)
            : `has more than ${descriptor.maxLines} lines`
          if (message) addIssue({ message })
        }),
      )
  }
}

/** Returns the schema of a `BackdropConfig`. It adds no default settings: see `resolveBackdropConfig`. */
export function createBackdropSchema(options: BackdropSchemaOptions = {}) {
  const variants = effectIds.map((effectId) => {
    const settingSchemas = Object.entries(effects[effectId].settings).map(([name, descriptor]) => [
      name,
      createOptionalSchema(getLabelText(descriptor.label), createSettingSchema(descriptor, options)),
    ])
    const effectSchema = v.literal<string>(effectId)
    return createObjectSchema({
      effect: effectId === options.defaultEffect ? v.optional(effectSchema, effectId) : effectSchema,
      preset: v.optional(createEnumSchema('preset', listPresetIds(effects[effectId]))),
      settings: v.optional(createObjectSchema(Object.fromEntries(settingSchemas), 'setting')),
    })
  })
  return v.variant('effect', variants, ({ expected, input }) => {
    if (expected === 'Object') return `${NOT_A_MAPPING_MESSAGE}, such as { effect: ${effectIds[0]} }`
    return input === undefined ? 'is required' : describeUnknownName('effect', input, effectIds)
  }) as unknown as v.GenericSchema<Partial<BackdropConfig>, BackdropConfig>
}
