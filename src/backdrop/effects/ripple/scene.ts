import { Color, MathUtils, Matrix3, PlaneGeometry, Vector2, Vector3, Vector4 } from 'three'
import { setGamma2Color } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { getFocalPointY, getHalfExtent, PlaneProjection } from '../../renderer/projection.ts'
import { defineScene } from '../../renderer/scene.ts'
import definition from './definition.ts'
import fragmentShader from './ripple.frag.glsl?raw'
import vertexShader from './ripple.vert.glsl?raw'

/** Odd, so that no vertex is at the center, where the lighting would show a crease. */
const SEGMENT_COUNT = 21
const MAX_TAPS = 8
const TAP_DURATION_SECONDS = 2.5
const MAX_TAP_RADIUS = 1.3
/** In half viewport heights. Keeps the horizon outside the viewport at the maximum tilt. */
const CAMERA_DISTANCE = 2.5
/** The `frequency` setting counts rings over this many plane units. */
const DISC_DIAMETER = 2.6
const PARALLAX_RADIANS = 0.03

export default defineScene(definition, (renderer) => {
  const projection = new PlaneProjection()
  const uniforms = {
    uScreenToPlane: { value: projection.screenToPlane },
    uResolution: { value: new Vector2() },
    uRingColor: { value: new Color() },
    uSheenColor: { value: new Color() },
    uGroundColor: { value: new Color() },
    uFrequency: { value: 1 },
    uPhase: { value: 0 },
    uPower: { value: 1 },
    uGridOpacity: { value: 0 },
    uDistortion: { value: 0 },
    uTaps: { value: Array.from({ length: MAX_TAPS }, () => new Vector4()) },
    uTapCount: { value: 0 },
  }
  // Even a loop with no iterations slows software WebGL by a third, so taps are a shader variant.
  const createPass = (hasTaps: boolean) =>
    new Pass(renderer, {
      geometry: new PlaneGeometry(2, 2, SEGMENT_COUNT, SEGMENT_COUNT),
      vertexShader,
      fragmentShader,
      uniforms,
      defines: { HAS_TAPS: hasTaps, MAX_TAPS, GRID_FREQUENCY: '5.' },
    })
  const basePass = createPass(false)
  const tapPass = createPass(true)
  const focalOffset = new Matrix3()
  let halfExtent = new Vector2()
  let orientation = { tilt: 0, spin: 0 }

  return {
    resolution: { best: 0.85, least: 0.5 },
    configure(settings, viewport) {
      halfExtent = getHalfExtent(viewport)
      focalOffset.makeTranslation(0, -getFocalPointY(viewport))
      orientation = { tilt: MathUtils.degToRad(settings.tilt), spin: MathUtils.degToRad(settings.turn) }
      setGamma2Color(uniforms.uRingColor.value, settings.colour)
      setGamma2Color(uniforms.uSheenColor.value, settings.sheen)
      setGamma2Color(uniforms.uGroundColor.value, settings.ground)
      uniforms.uResolution.value.set(viewport.pixelWidth, viewport.pixelHeight)
      uniforms.uFrequency.value = settings.frequency / DISC_DIAMETER
      uniforms.uPower.value = settings.power
      uniforms.uGridOpacity.value = Number(settings.grid)
    },
    draw({ phases, pointer, taps, disturbance }) {
      projection.update(halfExtent, CAMERA_DISTANCE * halfExtent.y, {
        tilt: orientation.tilt - PARALLAX_RADIANS * pointer.y,
        spin: orientation.spin + PARALLAX_RADIANS * pointer.x,
      })
      projection.screenToPlane.multiply(focalOffset)
      const activeTaps = taps.filter(({ age }) => age < TAP_DURATION_SECONDS).slice(-MAX_TAPS)
      activeTaps.forEach(({ x, y, age }, index) => {
        const center = new Vector3(x, y, 1).applyMatrix3(projection.screenToPlane)
        const remaining = 1 - age / TAP_DURATION_SECONDS
        const radius = MAX_TAP_RADIUS * (1 - remaining ** 2)
        uniforms.uTaps.value[index]?.set(center.x / center.z, center.y / center.z, radius, remaining ** 3)
      })
      uniforms.uTapCount.value = activeTaps.length
      uniforms.uPhase.value = phases.speed % 1
      uniforms.uDistortion.value = 0.14 * disturbance
      const pass = activeTaps.length ? tapPass : basePass
      pass.draw()
    },
    dispose() {
      basePass.dispose()
      tapPass.dispose()
    },
  }
})
