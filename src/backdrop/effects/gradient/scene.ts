import { Color, PlaneGeometry, Vector2, Vector4 } from 'three'
import { setGamma2Color } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { getHalfExtent } from '../../renderer/projection.ts'
import { defineScene } from '../../renderer/scene.ts'
import definition from './definition.ts'
import fragmentShader from './gradient.frag.glsl?raw'
import vertexShader from './gradient.vert.glsl?raw'

const SEGMENT_COUNT = 56
const MAX_GRAIN_AMPLITUDE = 0.16
/** Opens on a composition with a prominent fold. */
const START_SECONDS = 22
const POINTER_PARALLAX = 0.12

/** Each color moves on an ellipse around its `origin` (NDC), at `frequency` radians a second. */
const COLOR_FIELDS = [
  { setting: 'colour1', origin: [-0.8, 0.7], frequency: 0.13 },
  { setting: 'colour2', origin: [0.75, 0.65], frequency: -0.17 },
  { setting: 'colour3', origin: [0.8, -0.75], frequency: 0.11 },
  { setting: 'colour4', origin: [-0.75, -0.7], frequency: -0.15 },
  { setting: 'colour5', origin: [-0.05, 0.1], frequency: 0.19 },
] as const

/** Radians a second of the four waves that distort the field. */
const WAVE_FREQUENCIES = [0.14, -0.11, 0.17, 0.09]

export default defineScene(definition, (renderer) => {
  const fields = COLOR_FIELDS.map((field) => ({ ...field, color: new Color(), center: new Vector2() }))
  const uniforms = {
    uColors: { value: fields.map(({ color }) => color) },
    uCenters: { value: fields.map(({ center }) => center) },
    uHalfExtent: { value: new Vector2() },
    uWavePhases: { value: new Vector4() },
    uDistortion: { value: 0 },
    uFoldStrength: { value: 0 },
    uGrain: { value: 0 },
  }
  const createPass = (hasGrain: boolean) =>
    new Pass(renderer, {
      geometry: new PlaneGeometry(2, 2, SEGMENT_COUNT, SEGMENT_COUNT),
      vertexShader,
      fragmentShader,
      uniforms,
      defines: { COLOR_COUNT: fields.length, HAS_GRAIN: hasGrain },
    })
  const smoothPass = createPass(false)
  const grainPass = createPass(true)
  let distortion = 0

  // Both variants are compiled now, so that dragging the grain slider away from 0 does not stall.
  for (const pass of [smoothPass, grainPass]) pass.draw()

  return {
    resolution: { best: 0.75, least: 0.4 },
    configure(settings, viewport) {
      for (const { setting, color } of fields) setGamma2Color(color, settings[setting])
      uniforms.uHalfExtent.value = getHalfExtent(viewport)
      uniforms.uFoldStrength.value = settings.folds
      uniforms.uGrain.value = MAX_GRAIN_AMPLITUDE * settings.grain
      distortion = settings.distortion
    },
    draw({ phases, pointer, disturbance }) {
      const seconds = START_SECONDS + phases.speed
      fields.forEach(({ origin: [x, y], frequency, center }, index) => {
        const angle = frequency * seconds + 2 * index
        center.x = x + 0.35 * Math.cos(angle) + POINTER_PARALLAX * pointer.x
        center.y = y + 0.4 * Math.sin(0.8 * angle) + POINTER_PARALLAX * pointer.y
      })
      uniforms.uWavePhases.value.fromArray(
        WAVE_FREQUENCIES.map((frequency, index) => (frequency * seconds + index) % (2 * Math.PI)),
      )
      uniforms.uDistortion.value = distortion + 0.5 * disturbance
      const pass = uniforms.uGrain.value ? grainPass : smoothPass
      pass.draw()
    },
    dispose() {
      smoothPass.dispose()
      grainPass.dispose()
    },
  }
})
