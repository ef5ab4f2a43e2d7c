import { DoubleSide, LinearMipmapLinearFilter } from 'three'
import { ATLAS_SCALES, bakeAtlas } from '../../../src/backdrop/effects/clouds/atlas.ts'
import atmosphereChunk from '../../../src/backdrop/effects/clouds/atmosphere.glsl?raw'
import { generatePuffs, getPuffDistance, NEAR_DISTANCE } from '../../../src/backdrop/effects/clouds/field.ts'
import { createPuffGeometry } from '../../../src/backdrop/effects/clouds/geometry.ts'
import puffChunk from '../../../src/backdrop/effects/clouds/puff.glsl?raw'
import skyFragmentShader from '../../../src/backdrop/effects/clouds/sky.frag.glsl?raw'
import { createSharedUniforms } from '../../../src/backdrop/effects/clouds/uniforms.ts'
import { Pass } from '../../../src/backdrop/renderer/pass.ts'

const FULL_QUAD = { left: 0, stripWidth: 1, top: [1, 1], bottom: [0, 0] }

const VERTEX_SHADER = `
  in vec3 position; in vec2 uv; in vec4 puff;
  out vec2 vUv; out vec3 vPosition; out vec4 vPuff;
  void main() {
    vUv = uv;
    vPosition = position;
    vPuff = puff;
    gl_Position = vec4(rayToNdc(position.xy / position.z), 0., 1.);
  }`

const FRAGMENT_SHADER = `
  uniform sampler2D uAtlas;
  in vec2 vUv; in vec3 vPosition; in vec4 vPuff;
  out vec4 fragColor;
  void main() {
    vec4 texel = texture(uAtlas, vUv);
    Lighting lighting = computeLighting(vPosition.xy / vPosition.z, vPosition.z, vPuff.w);
    fragColor = vec4(applyLighting(lighting, texel, getLightSide(vPuff.x, vPosition.z, vPuff.y)), texel.a * vPuff.z);
  }`

/** Unoptimized clouds: full quads, no frustum or occlusion culling, trilinear filtering and per-pixel lighting. */
export function createReferenceClouds(renderer) {
  const { camera, uniforms, configure, update } = createSharedUniforms()
  const { texture } = bakeAtlas(ATLAS_SCALES.medium)
  texture.minFilter = LinearMipmapLinearFilter
  const puffs = generatePuffs()
  const puffGeometry = createPuffGeometry()
  const skyPass = new Pass(renderer, { uniforms, fragmentShader: atmosphereChunk + skyFragmentShader })
  const puffPass = new Pass(renderer, {
    geometry: puffGeometry.geometry,
    uniforms: { ...uniforms, uAtlas: { value: texture } },
    vertexShader: atmosphereChunk + puffChunk + VERTEX_SHADER,
    fragmentShader: atmosphereChunk + puffChunk + FRAGMENT_SHADER,
    transparent: true,
    side: DoubleSide,
    forceSinglePass: true,
  })
  return {
    resolution: { best: 1, least: 1 },
    configure,
    draw(frame) {
      update(frame)
      const getDistance = (puff) => getPuffDistance(puff, camera.position)
      const quads = puffs
        .filter((puff) => getDistance(puff) > NEAR_DISTANCE && getDistance(puff) < puff.drawDistance)
        .sort((a, b) => getDistance(a) - getDistance(b))
        .map((puff) => ({ puff, outline: FULL_QUAD, stripMask: 1 }))
      puffGeometry.update(quads, camera.position)
      skyPass.draw()
      puffPass.draw()
    },
    dispose: () => [skyPass, puffPass, texture].forEach((resource) => resource.dispose()),
  }
}
