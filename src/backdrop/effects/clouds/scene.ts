import { Color, DoubleSide, NearestFilter, WebGLRenderTarget } from 'three'
import { setDisplayColor } from '../../renderer/color-space.ts'
import { Pass } from '../../renderer/pass.ts'
import { defineScene } from '../../renderer/scene.ts'
import { ATLAS_SCALES, ProgressiveAtlas } from './atlas.ts'
import atmosphereChunk from './atmosphere.glsl?raw'
import definition from './definition.ts'
import { findPuffsInFrustum, generatePuffs } from './field.ts'
import { createPuffGeometry, createSkyGeometry } from './geometry.ts'
import { cullOccludedParts } from './occlusion.ts'
import puffFragmentShader from './puff.frag.glsl?raw'
import puffChunk from './puff.glsl?raw'
import puffVertexShader from './puff.vert.glsl?raw'
import skyCopyFragmentShader from './sky-copy.frag.glsl?raw'
import skyCopyVertexShader from './sky-copy.vert.glsl?raw'
import skyFragmentShader from './sky.frag.glsl?raw'
import { createSharedUniforms } from './uniforms.ts'
import { SPRITE_SIZE } from './volume.ts'

/** Above this focal length in device pixels, the medium atlas would be visibly magnified on near puffs. */
const FINE_ATLAS_FOCAL_LENGTH = 1450

export default defineScene(definition, (renderer) => {
  const shared = createSharedUniforms()
  const { camera } = shared
  const atlas = new ProgressiveAtlas()
  const puffs = generatePuffs()
  const puffGeometry = createPuffGeometry()
  const skyGeometry = createSkyGeometry()

  // The sky is static, so it is rendered in `configure` and only copied in each frame.
  const skyTarget = new WebGLRenderTarget(1, 1, {
    depthBuffer: false,
    minFilter: NearestFilter,
    magFilter: NearestFilter,
  })
  const skyPass = new Pass(renderer, {
    uniforms: shared.uniforms,
    fragmentShader: atmosphereChunk + skyFragmentShader,
  })
  const skyCopyPass = new Pass(renderer, {
    uniforms: { uDimFactor: shared.uniforms.uDimFactor, uSky: { value: skyTarget.texture } },
    geometry: skyGeometry.geometry,
    vertexShader: skyCopyVertexShader,
    fragmentShader: skyCopyFragmentShader,
  })
  const uniforms = {
    ...shared.uniforms,
    uAtlas: { value: atlas.current.texture },
    uTexelsPerPixel: { value: 1 },
    uPreviousAtlas: { value: atlas.current.texture },
    uPreviousWeight: { value: 0 },
    uPreviousLodOffset: { value: 0 },
  }
  const createPuffPass = (isFading: boolean) =>
    new Pass(renderer, {
      geometry: puffGeometry.geometry,
      uniforms,
      defines: { IS_FADING: isFading },
      vertexShader: atmosphereChunk + puffChunk + puffVertexShader,
      fragmentShader: atmosphereChunk + puffChunk + puffFragmentShader,
      transparent: true,
      // Mirrored puffs are back-facing.
      side: DoubleSide,
      forceSinglePass: true,
    })
  const puffPass = createPuffPass(false)
  const fadingPuffPass = createPuffPass(true)
  const clearColor = new Color()
  let pixelWidth = 1

  function updateAtlasUniforms() {
    const { current, previous = current } = atlas
    uniforms.uAtlas.value = current.texture
    uniforms.uTexelsPerPixel.value = (current.scale * SPRITE_SIZE.x) / pixelWidth
    uniforms.uPreviousAtlas.value = previous.texture
    uniforms.uPreviousWeight.value = atlas.previousWeight
    uniforms.uPreviousLodOffset.value = Math.log2(previous.scale / current.scale)
  }

  return {
    resolution: { best: 0.5, least: 0.25 },
    configure(settings, viewport) {
      shared.configure(settings, viewport)
      pixelWidth = viewport.pixelWidth
      setDisplayColor(clearColor, settings.shadow).lerp(setDisplayColor(new Color(), settings.light), 0.5)
      // Based on the screen, not the drawing buffer, so that adaptive quality does not restart baking.
      const focalLength = (viewport.width * viewport.pixelRatio) / (2 * camera.tanHalfFov.x)
      atlas.targetScale = focalLength > FINE_ATLAS_FOCAL_LENGTH ? ATLAS_SCALES.fine : ATLAS_SCALES.medium
      skyTarget.setSize(viewport.pixelWidth, viewport.pixelHeight)
      skyPass.draw(skyTarget)
    },
    draw(frame) {
      shared.update(frame)
      updateAtlasUniforms()
      const candidates = findPuffsInFrustum(puffs, camera.position, camera.tanHalfFov)
      const { clippedPuffs, skyRectangles } = cullOccludedParts(candidates, atlas.current.coverages, camera)
      puffGeometry.update(clippedPuffs, camera.position)
      skyGeometry.update(skyRectangles)
      // Where the sky is culled, a few percent of this color show through the puffs.
      renderer.setRenderTarget(null)
      renderer.setClearColor(clearColor)
      renderer.clear()
      skyCopyPass.draw()
      const pass = atlas.previous ? fadingPuffPass : puffPass
      pass.draw()
      atlas.wasDrawn = true
    },
    refine: () => atlas.refine(),
    dispose() {
      for (const resource of [skyPass, skyCopyPass, puffPass, fadingPuffPass, skyTarget, atlas])
        resource.dispose()
    },
  }
})
