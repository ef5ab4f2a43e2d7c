import { MathUtils, type Vector2, type Vector3 } from 'three'
import { createSeededRandom } from '../../renderer/random.ts'
import { SPRITE_COUNT } from './atlas.ts'

/** The field repeats along z with this period. A small puff is about two units wide. */
export const LOOP_LENGTH = 128
export const NEAR_DISTANCE = 1.2
const FAR_DISTANCE = 48
/** The field is wide enough for this tangent of half the horizontal field of view. */
export const MAX_TAN_HALF_FOV = 1

/** A billboard with a cloud sprite. */
export interface Puff {
  /** The center. The camera moves along +z, and y is up. */
  x: number
  y: number
  z: number
  /** Negative if the sprite is mirrored. */
  width: number
  height: number
  /** Radians about z. */
  rotation: number
  /** The distance from the camera at which the puff has faded out. */
  drawDistance: number
  /** From 0 in a valley of the cloud layer to 1 on a ridge. */
  sunExposure: number
  spriteIndex: number
}

/**
 * Covering the ground takes many puffs at steep viewing angles and few at grazing ones, so the dense layers have a
 * short `drawDistance`. `minX` keeps the largest puffs away from the camera's path, where they would be magnified.
 */
const LAYERS = [
  { spacing: 1.5, width: 2, drawDistance: 7.4, y: -0.14, minX: 0 },
  { spacing: 1.95, width: 2.3, drawDistance: 15.6, y: 0, minX: 0 },
  { spacing: 3.7, width: 3.2, drawDistance: 35, y: -0.12, minX: 0 },
  { spacing: 13, width: 7, drawDistance: FAR_DISTANCE, y: 0.3, minX: 7 },
]

/** Offsetting each row by this fraction of a cell keeps the gaps of nearby rows from aligning. */
const GOLDEN_RATIO_CONJUGATE = 0.618

/** Returns the elevation of the cloud layer, from −1 to 1. It is periodic in `LOOP_LENGTH`. */
function getElevation(x: number, z: number) {
  const angle = (2 * Math.PI * z) / LOOP_LENGTH
  return (
    0.6 * Math.sin(11 * angle + 1.7 * Math.sin(0.33 * x + 3 * angle)) + 0.4 * Math.sin(0.7 * x + 7 * angle)
  )
}

/** Returns the same puffs on every call, sorted by z. */
export function generatePuffs(): Puff[] {
  const random = createSeededRandom(5)
  const sampleUniform = (min: number, max: number) => MathUtils.lerp(min, max, random())
  const puffs: Puff[] = []
  for (const layer of LAYERS) {
    const { spacing } = layer
    const rowCount = Math.round(LOOP_LENGTH / spacing)
    const maxX = layer.drawDistance * MAX_TAN_HALF_FOV + layer.width
    // A jittered grid, which has neither holes nor clusters.
    for (let row = 0; row < rowCount; row++)
      for (
        let cellX = -maxX - spacing * ((row * GOLDEN_RATIO_CONJUGATE) % 1);
        cellX < maxX;
        cellX += spacing
      ) {
        const x = cellX + spacing * sampleUniform(0.32, 0.68)
        const z = ((row + sampleUniform(0.15, 0.85)) * LOOP_LENGTH) / rowCount
        if (Math.abs(x) < layer.minX) continue
        const elevation = getElevation(x, z)
        // Tall puffs occur only at the sides, so that the area behind the form stays even.
        const sideWeight = MathUtils.smoothstep(Math.abs(x), 2, 12)
        const width = layer.width * sampleUniform(0.85, 1.2) * (1 + 0.45 * sideWeight * random() ** 5)
        const height = width * sampleUniform(0.44, 0.54)
        puffs.push({
          x,
          y: layer.y + 0.24 * elevation + 0.3 * (height - layer.width / 2),
          z,
          width: random() < 0.5 ? width : -width,
          height,
          rotation: sampleUniform(-0.16, 0.16),
          drawDistance: layer.drawDistance * sampleUniform(0.8, 1),
          sunExposure: MathUtils.clamp(0.66 + 0.36 * elevation + sampleUniform(-0.15, 0.15), 0, 1),
          spriteIndex: Math.floor(SPRITE_COUNT * random()),
        })
      }
  }
  return puffs.sort((a, b) => a.z - b.z)
}

/** Returns the distance along z from the camera to `puff`, wrapped to [0, `LOOP_LENGTH`). */
export const getPuffDistance = (puff: Puff, cameraPosition: Vector3) =>
  MathUtils.euclideanModulo(puff.z - cameraPosition.z, LOOP_LENGTH)

/** Returns the opacity of `puff` at `distance`. It fades in at its draw distance, and out near the camera. */
export const getPuffOpacity = ({ drawDistance }: Puff, distance: number) =>
  MathUtils.smoothstep(distance, NEAR_DISTANCE, NEAR_DISTANCE + 1.3) *
  (1 - MathUtils.smoothstep(distance, 0.76 * drawDistance, drawDistance))

/** Frustum culling: returns the `puffs` in view, nearest first. Iteration wraps around, so the loop has no seam. */
export function findPuffsInFrustum(puffs: Puff[], cameraPosition: Vector3, tanHalfFov: Vector2): Puff[] {
  const result = []
  const nearZ = (cameraPosition.z + NEAR_DISTANCE) % LOOP_LENGTH
  const startIndex = puffs.findLastIndex(({ z }) => z <= nearZ) + 1
  for (let offset = 0; offset < puffs.length; offset++) {
    const puff = puffs[(startIndex + offset) % puffs.length]
    const distance = puff ? getPuffDistance(puff, cameraPosition) : Infinity
    if (!puff || distance > FAR_DISTANCE) break
    const edgeX = Math.abs(puff.x - cameraPosition.x) - Math.abs(puff.width) / 2
    if (distance < puff.drawDistance && edgeX < distance * tanHalfFov.x) result.push(puff)
  }
  return result
}
