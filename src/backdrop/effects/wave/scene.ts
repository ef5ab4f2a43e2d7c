import { Color, DoubleSide, MathUtils, PlaneGeometry, Vector2, Vector4 } from 'three'
import type { SettingValues } from '../../core/settings.ts'
import { setGamma2Color } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { getHalfExtent, PlaneProjection } from '../../renderer/projection.ts'
import { defineScene } from '../../renderer/scene.ts'
import definition from './definition.ts'
import fragmentShader from './wave.frag.glsl?raw'
import vertexShader from './wave.vert.glsl?raw'

const TAU = 2 * Math.PI
const SEGMENT_COUNT = { x: 52, y: 44 }
/** Radians per second of the two waves and the two warps. Incommensurate, so the motion does not repeat. */
const ANGULAR_FREQUENCIES = [0.31, 0.187, 0.113, -0.149] as const
/** In half viewport diagonals. Keeps the horizon outside the viewport at the maximum tilt. */
const CAMERA_DISTANCE = 2.6
/** A full rotation about x or y would show the plane edge-on, so it oscillates with this amplitude. */
const OSCILLATION_RADIANS = 0.28
const PARALLAX_RADIANS = 0.03

export default defineScene(definition, (renderer) => {
  const projection = new PlaneProjection()
  const uniforms = {
    uScreenToPlane: { value: projection.screenToPlane },
    uPlaneToScreen: { value: projection.planeToScreen },
    uPlaneToView: { value: projection.planeToView },
    uHeightAxis: { value: projection.heightAxis },
    uResolution: { value: new Vector2() },
    uStartColor: { value: new Color() },
    uEndColor: { value: new Color() },
    uGradientDirection: { value: new Vector2() },
    uAmplitude: { value: 0 },
    uFrequency: { value: 1 },
    uPhases: { value: new Vector4() },
  }
  const createPass = (isWireframe: boolean) =>
    new Pass(renderer, {
      // Rows are ordered top to bottom, which is back to front, so no depth buffer is needed.
      geometry: new PlaneGeometry(2, 2, SEGMENT_COUNT.x, SEGMENT_COUNT.y),
      side: DoubleSide,
      vertexShader,
      fragmentShader,
      uniforms,
      defines: { WIREFRAME: isWireframe },
    })
  const solidPass = createPass(false)
  const wireframePass = createPass(true)
  let halfExtent = new Vector2()
  let settings: SettingValues<typeof definition.settings>

  return {
    resolution: { best: 0.75, least: 0.4 },
    configure(nextSettings, viewport) {
      settings = nextSettings
      halfExtent = getHalfExtent(viewport)
      setGamma2Color(uniforms.uStartColor.value, settings.from)
      setGamma2Color(uniforms.uEndColor.value, settings.to)
      // As in a CSS linear gradient: 0 degrees points up, and the end colors are at opposite corners.
      const angle = MathUtils.degToRad(settings.direction)
      const direction = uniforms.uGradientDirection.value
      direction.set(Math.sin(angle), Math.cos(angle)).multiply(halfExtent)
      direction.divideScalar(direction.manhattanLength())
      uniforms.uResolution.value.set(viewport.pixelWidth, viewport.pixelHeight)
      uniforms.uFrequency.value = settings.frequency
    },
    draw({ phases, pointer, disturbance }) {
      const spinAngle = MathUtils.degToRad(phases.spin % 360)
      const rotation = { x: 0, y: 0, z: 0 }
      rotation[settings.axis] =
        settings.axis === 'z' ? spinAngle : OSCILLATION_RADIANS * Math.sin(4 * spinAngle)
      projection.update(halfExtent, CAMERA_DISTANCE * halfExtent.length(), {
        tilt: MathUtils.degToRad(settings.tilt) + rotation.x - PARALLAX_RADIANS * pointer.y,
        roll: rotation.y + PARALLAX_RADIANS * pointer.x,
        spin: MathUtils.degToRad(settings.turn) + rotation.z,
      })
      // `disturbance` advances the phase and increases the amplitude.
      const phase = phases.speed + 2 * disturbance
      uniforms.uPhases.value.fromArray(ANGULAR_FREQUENCIES.map((frequency) => (frequency * phase) % TAU))
      uniforms.uAmplitude.value = settings.amplitude + 0.45 * disturbance
      const pass = settings.wireframe ? wireframePass : solidPass
      pass.draw()
    },
    dispose() {
      solidPass.dispose()
      wireframePass.dispose()
    },
  }
})
