import type { EffectDefinition } from '../core/effect.ts'
import clouds from './clouds/definition.ts'
import crt from './crt/definition.ts'
import globe from './globe/definition.ts'
import gradient from './gradient/definition.ts'
import network from './network/definition.ts'
import none from './none/definition.ts'
import ripple from './ripple/definition.ts'
import shader from './shader/definition.ts'
import streaks from './streaks/definition.ts'
import wave from './wave/definition.ts'

const definitions = { clouds, crt, streaks, ripple, wave, gradient, network, globe, shader, none }

export type EffectId = keyof typeof definitions

/** The definition of every built-in effect, in display order. */
export const effects = definitions as unknown as Record<EffectId, EffectDefinition>

export const effectIds = Object.keys(effects) as EffectId[]

export const isEffectId = (value: unknown): value is EffectId => effectIds.includes(value as EffectId)
