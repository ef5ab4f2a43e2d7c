import { Color, MathUtils, Vector2, Vector3 } from 'three'
import type { SettingValues } from '../../core/settings.ts'
import { getFocalPointY } from '../../renderer/projection.ts'
import type { Frame, Viewport } from '../../renderer/scene.ts'
import type definition from './definition.ts'
import { LOOP_LENGTH, MAX_TAN_HALF_FOV } from './field.ts'
import type { Camera } from './occlusion.ts'

type Settings = typeof definition.settings

/** The duration of one loop at speed 1. */
export const LOOP_SECONDS = 240
/** The fraction of brightness that is lost at the peak of a disturbance. */
const MAX_DIMMING = 0.16
const GLOW_INTENSITIES = { sun: 1, moon: 0.55, none: 0 }

/** Derives the camera and the uniforms of atmosphere.glsl, puff.glsl and sky.frag.glsl from settings and time. */
export function createSharedUniforms() {
  const camera: Camera = { position: new Vector3(), tanHalfFov: new Vector2(), horizonY: 0 }
  const uniforms = {
    uZenithColor: { value: new Color() },
    uSkyColor: { value: new Color() },
    uHorizonColor: { value: new Color() },
    uLightColor: { value: new Color() },
    uShadowColor: { value: new Color() },
    uGlowColor: { value: new Color() },
    uTanHalfFov: { value: camera.tanHalfFov },
    uHorizonY: { value: 0 },
    uLightRay: { value: new Vector2() },
    uGlowIntensity: { value: 0 },
    uIsMoon: { value: false },
    uHaze: { value: 0 },
    uCirrus: { value: 0 },
    uStars: { value: 0 },
    uDimFactor: { value: 1 },
  }
  let altitude = 0

  return {
    camera,
    uniforms,
    configure(settings: SettingValues<Settings>, viewport: Viewport) {
      uniforms.uZenithColor.value.set(settings.zenith)
      uniforms.uSkyColor.value.set(settings.sky)
      uniforms.uHorizonColor.value.set(settings.horizon)
      uniforms.uLightColor.value.set(settings.light)
      uniforms.uShadowColor.value.set(settings.shadow)
      uniforms.uGlowColor.value.set(settings.glow)
      uniforms.uHaze.value = settings.haze
      uniforms.uCirrus.value = settings.cirrus
      uniforms.uStars.value = settings.stars
      // The vertical field of view widens in portrait orientation, and narrows to keep a wide view inside the field.
      const aspect = viewport.width / viewport.height
      const tanHalfFovY = Math.min(MathUtils.lerp(0.56, 0.36, Math.min(aspect, 1)), MAX_TAN_HALF_FOV / aspect)
      camera.tanHalfFov.set(tanHalfFovY * aspect, tanHalfFovY)
      // On a phone the horizon is raised, because the card would otherwise cover all clouds.
      const focalPointY = getFocalPointY(viewport)
      uniforms.uHorizonY.value = camera.horizonY = focalPointY - 0.04
      uniforms.uLightRay.value
        .set(2 * settings.orbAcross - 1, settings.orbHeight * (1 - focalPointY))
        .multiply(camera.tanHalfFov)
      uniforms.uGlowIntensity.value = GLOW_INTENSITIES[settings.orb]
      uniforms.uIsMoon.value = settings.orb === 'moon'
      altitude = MathUtils.lerp(1, 1.8, settings.altitude)
    },
    update({ phases, pointer, disturbance }: Frame<Settings>) {
      const loopProgress = MathUtils.euclideanModulo(phases.speed / LOOP_SECONDS, 1)
      const driftX = 0.4 * Math.sin(6 * Math.PI * loopProgress)
      // `disturbance` lowers the camera and dims the image.
      camera.position.set(
        driftX + 0.3 * pointer.x,
        altitude + 0.1 * pointer.y - 0.1 * disturbance,
        loopProgress * LOOP_LENGTH,
      )
      uniforms.uDimFactor.value = 1 - MAX_DIMMING * disturbance
    },
  }
}
