import {
  BufferGeometry,
  CustomBlending,
  Float32BufferAttribute,
  OneFactor,
  OneMinusSrcColorFactor,
  WebGLRenderTarget,
} from 'three'
import { Pass } from '../../renderer/pass.ts'
import { defineScene } from '../../renderer/scene.ts'
import coreFragmentShader from './core.frag.glsl?raw'
import coreVertexShader from './core.vert.glsl?raw'
import definition from './definition.ts'
import glowFragmentShader from './glow.frag.glsl?raw'
import glowVertexShader from './glow.vert.glsl?raw'
import { createLightField, MAX_LIGHTS } from './light-field.ts'
import lightChunk from './light.glsl?raw'
import upsampleFragmentShader from './upsample.frag.glsl?raw'

/** 160×90 for a 16:9 viewport. The glow has no higher frequencies at any resolution. */
const GLOW_TEXELS_PER_UNIT = 90
const BAND_COUNT = 24

/**
 * Returns `count` identical trapezoids along x, each with its index in z. They are not instanced,
 * because software WebGL issues a draw call per instance.
 */
function createStripGeometry(
  count: number,
  halfLength: number,
  headHalfWidth: number,
  tailHalfWidth: number,
) {
  const stripIndices = [...Array(count).keys()]
  const corners = [
    [-halfLength, -headHalfWidth],
    [halfLength, -tailHalfWidth],
    [halfLength, tailHalfWidth],
    [-halfLength, headHalfWidth],
  ]
  const positions = stripIndices.flatMap((index) => corners.flatMap((corner) => [...corner, index]))
  return new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setIndex(stripIndices.flatMap((index) => [0, 1, 2, 0, 2, 3].map((corner) => 4 * index + corner)))
}

export default defineScene(definition, (renderer) => {
  const lightField = createLightField()
  const { uniforms } = lightField
  const glowTarget = new WebGLRenderTarget(1, 1, { depthBuffer: false })
  // The residual is negligible near the core's boundary, and narrows toward the end of the tail.
  const coreGeometry = createStripGeometry(MAX_LIGHTS, 0.85, 0.82, 0.45)
  const glowPass = new Pass(renderer, {
    geometry: createStripGeometry(BAND_COUNT, 1, 1, 1),
    defines: { MAX_LIGHTS, BAND_COUNT },
    uniforms,
    vertexShader: lightChunk + glowVertexShader,
    fragmentShader: lightChunk + glowFragmentShader,
  })
  const upsamplePass = new Pass(renderer, {
    uniforms: { uGlow: { value: glowTarget.texture } },
    fragmentShader: upsampleFragmentShader,
  })
  const corePass = new Pass(renderer, {
    geometry: coreGeometry,
    defines: { MAX_LIGHTS },
    uniforms,
    vertexShader: lightChunk + coreVertexShader,
    fragmentShader: lightChunk + coreFragmentShader,
    // Screen blending; see applyToneMapping in light.glsl.
    blending: CustomBlending,
    blendSrc: OneFactor,
    blendDst: OneMinusSrcColorFactor,
  })

  return {
    resolution: { best: 1, least: 0.4 },
    configure(settings, viewport) {
      lightField.configure(settings, viewport)
      const { x, y } = uniforms.uHalfExtent.value
      glowTarget.setSize(Math.ceil(2 * x * GLOW_TEXELS_PER_UNIT), Math.ceil(2 * y * GLOW_TEXELS_PER_UNIT))
      coreGeometry.setDrawRange(0, 6 * settings.count)
    },
    draw(frame) {
      lightField.update(frame)
      glowPass.draw(glowTarget)
      upsamplePass.draw()
      corePass.draw()
    },
    dispose() {
      for (const resource of [glowPass, upsamplePass, corePass, glowTarget, lightField]) resource.dispose()
    },
  }
})
