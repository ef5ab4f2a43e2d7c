import { BufferGeometry, Float32BufferAttribute, Vector2, type IUniform, type WebGLRenderer } from 'three'
import { Pass } from '../../renderer/pass.ts'
import type { Viewport } from '../../renderer/scene.ts'
import fragmentShader from './bezel.frag.glsl?raw'
import vertexShader from './bezel.vert.glsl?raw'

/** In CSS pixels. */
const SHADOW_WIDTH = 9
/** In CSS pixels. Extends beyond the corners of any viewport. */
const BEZEL_WIDTH = 1500
const SIDE_SEGMENT_COUNT = 16
const CORNER_SEGMENT_COUNT = 7

const rotateByQuadrants = (x: number, y: number, quadrants: number) =>
  new Vector2(x, y).rotateAround(new Vector2(), (quadrants * Math.PI) / 2)

/** Returns counterclockwise points on the square [−1, 1]² with outward normals, which rotate at each corner. */
function createOutline() {
  return [0, 1, 2, 3].flatMap((quadrant) => [
    ...Array.from({ length: SIDE_SEGMENT_COUNT }, (_, index) => ({
      point: rotateByQuadrants(1, (2 * index) / SIDE_SEGMENT_COUNT - 1, quadrant),
      normal: rotateByQuadrants(1, 0, quadrant),
    })),
    ...Array.from({ length: CORNER_SEGMENT_COUNT }, (_, index) => ({
      point: rotateByQuadrants(1, 1, quadrant),
      normal: rotateByQuadrants(1, 0, quadrant + index / CORNER_SEGMENT_COUNT),
    })),
  ])
}

function createRingGeometry() {
  const outline = createOutline()
  const positions = outline.flatMap(({ point: { x, y } }) => [x, y, -SHADOW_WIDTH, x, y, BEZEL_WIDTH])
  const normals = outline.flatMap(({ normal: { x, y } }) => [x, y, x, y])
  const indices = outline.flatMap((_, index) =>
    [0, 1, 3, 0, 3, 2].map((offset) => (2 * index + offset) % (2 * outline.length)),
  )
  return new BufferGeometry()
    .setAttribute('position', new Float32BufferAttribute(positions, 3))
    .setAttribute('normal', new Float32BufferAttribute(normals, 2))
    .setIndex(indices)
}

/** Creates the frame around the screen. It is separate geometry, so that it costs nothing for interior pixels. */
export function createBezelPass(
  renderer: WebGLRenderer,
  sharedUniforms: Record<'uBarrelDistortion' | 'uScreenColor' | 'uPhosphorColor', IUniform>,
) {
  const uniforms = {
    ...sharedUniforms,
    uHalfSize: { value: new Vector2() },
    uInset: { value: 0 },
    uCornerRadius: { value: 0 },
    uPixelRatio: { value: 1 },
  }
  const pass = new Pass(renderer, {
    geometry: createRingGeometry(),
    vertexShader,
    fragmentShader,
    uniforms,
    defines: { SHADOW_WIDTH: SHADOW_WIDTH.toFixed(1) },
    transparent: true,
    premultipliedAlpha: true,
  })
  return {
    /** The bezel moves in from outside the viewport as `progress` goes from 0 to 1. */
    draw({ width, height, pixelWidth }: Viewport, progress: number) {
      const minSide = Math.min(width, height)
      uniforms.uHalfSize.value.set(width / 2, height / 2)
      uniforms.uInset.value = progress * 0.008 * minSide - (1 - progress) * 2 * SHADOW_WIDTH
      uniforms.uCornerRadius.value = SHADOW_WIDTH + progress * 0.04 * minSide
      uniforms.uPixelRatio.value = pixelWidth / width
      pass.draw()
    },
    dispose: () => pass.dispose(),
  }
}
