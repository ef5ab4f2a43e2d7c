import { Color, Vector2, Vector4, type Texture } from 'three'
import { createDarkShade } from '../../core/color.ts'
import { setGamma2Color } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { defineScene, type Viewport } from '../../renderer/scene.ts'
import { createBezelPass } from './bezel.ts'
import { createCellPass, MAX_INTENSITY } from './cell-pass.ts'
import definition from './definition.ts'
import { getChromaticAberration, getCurvatureProgress } from './timeline.ts'
import fragmentShader from './tube.frag.glsl?raw'
import vertexShader from './tube.vert.glsl?raw'

/** In CSS pixels. */
const SCANLINE_PERIOD = 3
const MIN_VISIBLE_ABERRATION = 1e-4

/** Returns lines per pixel and their strength, which is 0 on an upscaled canvas, where they would cause moiré. */
function getScanlines({ width, pixelWidth, pixelRatio }: Viewport, strength: number) {
  const isUpscaled = Math.abs(width * pixelRatio - pixelWidth) > 1
  return [1 / Math.round(SCANLINE_PERIOD * Math.max(1, pixelRatio)), isUpscaled ? 0 : strength] as const
}

/**
 * Returns (a.x, a.y, b.x, b.y): each axis is scaled by a + b × (other axis)². The longer axis is distorted less,
 * so that all edges curve by the same number of pixels.
 */
function getBarrelDistortion({ width, height }: Viewport, curvature: number) {
  const x = curvature * Math.min(1, height / width)
  const y = curvature * Math.min(1, width / height)
  return [0.5 + 0.003 * x, 0.5 + 0.003 * y, 0.025 * x, 0.025 * y] as const
}

export default defineScene(definition, (renderer) => {
  const cellPass = createCellPass(renderer)
  const sharedUniforms = {
    uBarrelDistortion: { value: new Vector4() },
    uScreenColor: { value: new Color() },
    uPhosphorColor: { value: new Color() },
  }
  const bezelPass = createBezelPass(renderer, sharedUniforms)
  const uniforms = {
    ...cellPass.outputUniforms,
    ...sharedUniforms,
    uGlowColor: { value: new Color() },
    uResolution: { value: new Vector2() },
    uChromaticAberration: { value: 0 },
    uScanlines: { value: new Vector2() },
    uMedia: { value: null as Texture | null },
    uMediaScale: { value: new Vector2() },
  }
  // Each variant is compiled on first use, so that no frame does texture reads that it does not need.
  const createTubePass = (hasMedia: boolean, hasAberration: boolean) =>
    new Pass(renderer, {
      vertexShader,
      fragmentShader,
      uniforms,
      defines: { MAX_INTENSITY, HAS_MEDIA: hasMedia, HAS_ABERRATION: hasAberration },
    })
  const textPasses = { base: createTubePass(false, false), aberration: createTubePass(false, true) }
  const mediaPasses = { base: createTubePass(true, false), aberration: createTubePass(true, true) }
  let maxCurvature = 0
  let viewport: Viewport

  return {
    resolution: { best: 1, least: 0.5 },
    configure(settings, nextViewport) {
      viewport = nextViewport
      maxCurvature = settings.curvature
      cellPass.configure(settings, viewport)
      setGamma2Color(uniforms.uScreenColor.value, settings.screen)
      setGamma2Color(uniforms.uPhosphorColor.value, settings.phosphor)
      setGamma2Color(uniforms.uGlowColor.value, createDarkShade(settings.phosphor, 0.42, 1.6))
      uniforms.uResolution.value.set(viewport.pixelWidth, viewport.pixelHeight)
      uniforms.uScanlines.value.set(...getScanlines(viewport, settings.scanlines))
    },
    draw(frame) {
      const curvature = maxCurvature * getCurvatureProgress(frame.time)
      const aberration = getChromaticAberration(frame.time) + 0.002 * frame.disturbance
      uniforms.uBarrelDistortion.value.set(...getBarrelDistortion(viewport, curvature))
      uniforms.uChromaticAberration.value = aberration
      uniforms.uMedia.value = frame.media?.texture ?? null
      // Equivalent to CSS `object-fit: cover`.
      const relativeAspect = viewport.width / viewport.height / (frame.media?.aspect ?? 1)
      uniforms.uMediaScale.value.set(Math.min(1, relativeAspect), Math.min(1, 1 / relativeAspect))

      cellPass.draw(frame)
      const tubePasses = frame.media ? mediaPasses : textPasses
      tubePasses[aberration > MIN_VISIBLE_ABERRATION ? 'aberration' : 'base'].draw()
      bezelPass.draw(viewport, Math.min(1, curvature))
    },
    dispose() {
      for (const pass of [cellPass, bezelPass, ...Object.values(textPasses), ...Object.values(mediaPasses)])
        pass.dispose()
    },
  }
})
