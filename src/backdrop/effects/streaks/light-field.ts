import { Color, MathUtils, Vector2 } from 'three'
import type { SettingValues } from '../../core/settings.ts'
import { setDisplayColor } from '../../renderer/color-space.ts'
import { createSeededRandom } from '../../renderer/random.ts'
import type { Frame, Viewport } from '../../renderer/scene.ts'
import definition from './definition.ts'
import { createNoiseTexture } from './noise.ts'

type Settings = typeof definition.settings

export const MAX_LIGHTS = definition.settings.count.max

/** The ratio of a light's length to its width when the `tail` setting is 1. */
const TAIL_ASPECT = 20
/** Lights are distributed beyond the viewport's inscribed ellipse, so that they reach its corners. */
const OVERSCAN = 1.25
/** White mixed into every light, so that even a saturated color tone-maps to white at the head. */
const WHITE_RATIO = 0.05
const WHITE = new Color(1, 1, 1)
const ORIGIN = new Vector2()

const getFraction = (value: number) => MathUtils.euclideanModulo(value, 1)

/** Returns the state of light `index` at `time`. Each cycle it fades in, moves along x, fades out and respawns. */
export function getLightState(index: number, time: number) {
  // Low-discrepancy sequences distribute position, size and phase evenly for any number of lights.
  const sampleSequence = (increment: number) => getFraction(0.93 + increment * index)
  // Cubed, so that the majority of lights are distant: small and slow.
  const proximity = sampleSequence(Math.SQRT2) ** 3
  const cycles = time / (8 + 5 * sampleSequence(Math.E)) + sampleSequence(Math.sqrt(3))
  const age = getFraction(cycles)
  const random = createSeededRandom(7919 * Math.floor(cycles) + index)
  const pulse = Math.exp(0.35 * Math.sin(index * index + time))
  const fade = MathUtils.smoothstep(Math.min(age, 1 - age), 0, 0.25)
  return {
    /** −1 to 1; constant during a cycle. */
    normalizedY: 2 * getFraction(0.618034 * index + 0.13 * random()) - 1,
    /** −1 to 1; the position at the middle of the cycle. */
    normalizedX: 1.8 * random() - 1,
    /** Signed distance traveled since the middle of the cycle. */
    displacement: (age - 0.5) * MathUtils.lerp(0.3, 1.2, proximity),
    intensity: MathUtils.lerp(0.1, 1, proximity) * pulse * fade,
    proximity,
    seed: random(),
    /** If true, the light has the `third` color instead of the one that its y position selects. */
    isAccent: index % 4 === 3,
  }
}

/**
 * Computes the uniforms of light.glsl. The unit of length is the height of a 16:9 viewport of equal area,
 * so that the density of lights is the same on a phone and on a desktop.
 */
export function createLightField() {
  const uniforms = {
    uNoise: { value: createNoiseTexture() },
    uLights: { value: new Float32Array(4 * MAX_LIGHTS) },
    uLightColors: { value: new Float32Array(3 * MAX_LIGHTS) },
    uLightCount: { value: 0 },
    uHalfExtent: { value: new Vector2() },
    uTailDirection: { value: new Vector2() },
    uTaper: { value: 0 },
    uFlicker: { value: 0 },
    uNoiseOffset: { value: 0 },
    uPixelSize: { value: 0 },
    uSkyColor: { value: new Color() },
    uSkyGlow: { value: 0 },
    uSkyGlowColor: { value: new Color() },
  }
  const palette = { first: new Color(), second: new Color(), third: new Color() }
  const color = new Color()
  const halfExtent = uniforms.uHalfExtent.value
  const tailDirection = uniforms.uTailDirection.value
  const flowHalfExtent = new Vector2()
  const flowPointer = new Vector2()
  let brightness = 0
  let taper = 0

  return {
    uniforms,
    configure(settings: SettingValues<Settings>, { width, height, pixelHeight }: Viewport) {
      const unit = Math.sqrt((width * height * 9) / 16)
      const heading = MathUtils.degToRad(settings.direction)
      const [sin, cos] = [Math.sin(heading), Math.cos(heading)]
      halfExtent.set(width, height).divideScalar(2 * unit)
      tailDirection.set(-sin, -cos)
      flowHalfExtent.set(
        OVERSCAN * Math.hypot(sin * halfExtent.x, cos * halfExtent.y),
        OVERSCAN * Math.hypot(cos * halfExtent.x, sin * halfExtent.y),
      )
      // Tone mapping outputs display values, so colors are not decoded.
      for (const name of ['first', 'second', 'third'] as const) setDisplayColor(palette[name], settings[name])
      setDisplayColor(uniforms.uSkyColor.value, settings.sky)
      uniforms.uSkyGlowColor.value.copy(palette.first)
      uniforms.uSkyGlow.value = settings.wash
      uniforms.uLightCount.value = settings.count
      uniforms.uFlicker.value = settings.flicker
      uniforms.uPixelSize.value = height / unit / pixelHeight
      brightness = settings.brightness
      taper = 1 / (TAIL_ASPECT * settings.tail)
    },
    update({ time, phases, pointer, disturbance }: Frame<Settings>) {
      uniforms.uNoiseOffset.value = getFraction(0.8 * phases.speed)
      flowPointer.copy(pointer).rotateAround(ORIGIN, -tailDirection.angle())
      // `disturbance` shortens the tails and adds jitter.
      uniforms.uTaper.value = taper * (1 + 0.8 * disturbance)
      const lights = Array.from({ length: uniforms.uLightCount.value }, (_, index) => {
        const state = getLightState(index, phases.speed)
        const parallax = 0.008 + 0.03 * state.proximity
        const jitter = 0.004 * disturbance * Math.sin(30 * time + index)
        const x = state.normalizedX * flowHalfExtent.x - state.displacement - parallax * flowPointer.x
        const y = state.normalizedY * flowHalfExtent.y - parallax * flowPointer.y + jitter
        return { ...state, x, y }
      })
      lights.sort((a, b) => a.y - b.y)
      lights.forEach(({ x, y, normalizedY, intensity, seed, isAccent }, index) => {
        uniforms.uLights.value.set([x, y, seed, getFraction(seed + 0.3 * phases.speed)], 4 * index)
        // Hue follows y, because overlapping glows of unrelated hues would sum to gray.
        const hueWeight = MathUtils.smoothstep(normalizedY + seed - 0.5, -0.3, 0.7)
        if (isAccent) color.copy(palette.third)
        else color.lerpColors(palette.first, palette.second, hueWeight)
        color.lerp(WHITE, WHITE_RATIO).multiplyScalar(intensity * brightness)
        color.toArray(uniforms.uLightColors.value, 3 * index)
      })
    },
    dispose: () => uniforms.uNoise.value.dispose(),
  }
}
