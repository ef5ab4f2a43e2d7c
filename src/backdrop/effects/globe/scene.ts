import { BufferGeometry, Color, DoubleSide, Euler, MathUtils, Matrix3, Matrix4, Vector2 } from 'three'
import { setDisplayColor, setGamma2Color } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { getFocalPointY } from '../../renderer/projection.ts'
import { defineScene } from '../../renderer/scene.ts'
import arcFragmentShader from './arc.frag.glsl?raw'
import arcVertexShader from './arc.vert.glsl?raw'
import definition from './definition.ts'
import { DOT_SPACING_DEGREES } from './dot-grid.ts'
import dotFragmentShader from './dot.frag.glsl?raw'
import dotVertexShader from './dot.vert.glsl?raw'
import { createArcGeometry, createPointGeometry, listLandDots } from './geometry.ts'
import { parseOffices } from './offices.ts'
import sphereFragmentShader from './sphere.frag.glsl?raw'
import sphereVertexShader from './sphere.vert.glsl?raw'
import viewChunk from './view.glsl?raw'

/** The radius at `size` 1, as a ratio of the square root of the viewport's area. */
const RADIUS_RATIO = 0.38
const DEGREES_PER_SECOND = 2
const AXIAL_TILT_RADIANS = -0.2
const POINTER_PARALLAX_RADIANS = 0.08
const PULSE_PERIOD_SECONDS = 7
const MARKER_PERIOD_SECONDS = 2.8
/** In globe radii. */
const LAND_DOT_RADIUS = 0.25 * MathUtils.degToRad(DOT_SPACING_DEGREES)
const MARKER_RADIUS = 0.036

export default defineScene(definition, (renderer) => {
  const view = {
    uRotation: { value: new Matrix3() },
    uCenter: { value: new Vector2() },
    uRadius: { value: new Vector2() },
    uPixelRadius: { value: 1 },
  }
  const createDotPass = (geometry: BufferGeometry, radius: number, isMarker: boolean) =>
    new Pass(renderer, {
      geometry,
      primitive: 'points',
      vertexShader: viewChunk + dotVertexShader,
      fragmentShader: dotFragmentShader,
      uniforms: {
        ...view,
        uColor: { value: new Color() },
        uDotRadius: { value: radius },
        uPulsePhase: { value: 0 },
      },
      defines: { IS_MARKER: isMarker },
      transparent: true,
    })

  const sphere = new Pass(renderer, {
    vertexShader: viewChunk + sphereVertexShader,
    fragmentShader: sphereFragmentShader,
    uniforms: {
      ...view,
      uOceanColor: { value: new Color() },
      uAtmosphereColor: { value: new Color() },
      uSkyColor: { value: new Color() },
      uGlowGain: { value: 1 },
    },
  })
  const land = createDotPass(createPointGeometry(listLandDots()), LAND_DOT_RADIUS, false)
  const markers = createDotPass(new BufferGeometry(), MARKER_RADIUS, true)
  const arcs = new Pass(renderer, {
    geometry: new BufferGeometry(),
    vertexShader: viewChunk + arcVertexShader,
    fragmentShader: arcFragmentShader,
    uniforms: {
      ...view,
      uColor: markers.uniforms.uColor,
      uHalfWidth: { value: 1 },
      uPulsePhase: { value: 0 },
    },
    transparent: true,
    side: DoubleSide,
    forceSinglePass: true,
  })
  const passes = [sphere, land, arcs, markers]
  let officesText: string | undefined
  let origin = { latitude: 0, longitude: 0 }

  function setOffices(text: string) {
    officesText = text
    const offices = parseOffices(text)
    for (const pass of [markers, arcs]) pass.mesh.geometry.dispose()
    markers.mesh.geometry = createPointGeometry(offices)
    arcs.mesh.geometry = createArcGeometry(offices)
  }

  return {
    resolution: { best: 1, least: 0.6 },
    configure(settings, viewport) {
      if (settings.offices !== officesText) setOffices(settings.offices)
      origin = settings
      setGamma2Color(sphere.uniforms.uOceanColor.value, settings.ocean)
      setGamma2Color(sphere.uniforms.uAtmosphereColor.value, settings.atmosphere)
      setGamma2Color(sphere.uniforms.uSkyColor.value, settings.sky)
      setDisplayColor(land.uniforms.uColor.value, settings.land)
      setDisplayColor(markers.uniforms.uColor.value, settings.arcs)

      const { width, height, pixelWidth } = viewport
      const radius = RADIUS_RATIO * settings.size * Math.sqrt(width * height)
      view.uRadius.value.set((2 * radius) / width, (2 * radius) / height)
      view.uPixelRadius.value = (radius * pixelWidth) / width
      arcs.uniforms.uHalfWidth.value = Math.max(0.8, (0.05 * Math.sqrt(radius) * pixelWidth) / width)

      // Where the card spans the viewport, the globe is centered above it, with its top edge still in view.
      const raisedY = 0.88 - view.uRadius.value.y
      if (getFocalPointY(viewport)) view.uCenter.value.set(0, raisedY)
      else view.uCenter.value.set(settings.x, settings.y)
    },
    draw({ time, phases, pointer, disturbance }) {
      const longitude = MathUtils.degToRad(origin.longitude - DEGREES_PER_SECOND * phases.speed)
      const rotation = new Euler(
        MathUtils.degToRad(origin.latitude) - POINTER_PARALLAX_RADIANS * pointer.y,
        POINTER_PARALLAX_RADIANS * pointer.x - longitude + 0.05 * disturbance,
        AXIAL_TILT_RADIANS,
        'ZXY',
      )
      view.uRotation.value.setFromMatrix4(new Matrix4().makeRotationFromEuler(rotation))
      sphere.uniforms.uGlowGain.value = 1 + disturbance
      arcs.uniforms.uPulsePhase.value = (time / PULSE_PERIOD_SECONDS) % 1
      markers.uniforms.uPulsePhase.value = (time / MARKER_PERIOD_SECONDS) % 1
      for (const pass of passes) pass.draw()
    },
    dispose() {
      for (const pass of passes) pass.dispose()
    },
  }
})
