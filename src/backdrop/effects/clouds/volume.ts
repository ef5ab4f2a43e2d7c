/* eslint-disable @typescript-eslint/no-non-null-assertion -- every index is bounded by its loop */
// Distance fields for cloud sprites. Lengths are in sprite units; positive distances are inside.
import { MathUtils } from 'three'

export interface Vector {
  x: number
  y: number
  z: number
}

/** A scalar grid, stored with x varying fastest and z slowest. */
export interface Volume {
  width: number
  height: number
  depth: number
  /** The distance between voxels in x and y. */
  spacing: number
  /** The distance between voxels in z. The camera looks along z, so it can be coarser. */
  sliceSpacing: number
  values: Float32Array
}

export interface Sphere extends Vector {
  radius: number
}

/** The bounding box of one cloud. */
export const SPRITE_SIZE: Vector = { x: 320, y: 160, z: 96 }

/** Displacement per unit of distance to a noise sphere's surface. */
const NOISE_AMPLITUDE = 0.62

/** Returns a zeroed volume that covers `size`. */
export function createVolume(size: Vector, spacing: number, sliceSpacing: number): Volume {
  const [width, height, depth] = [size.x / spacing, size.y / spacing, size.z / sliceSpacing]
  return { width, height, depth, spacing, sliceSpacing, values: new Float32Array(width * height * depth) }
}

/** Unites `sphere` with the distance field `volume`, for voxels within `margin` of the sphere. */
export function addSphere(volume: Volume, sphere: Sphere, margin: number) {
  const { width, height, depth, spacing, sliceSpacing, values } = volume
  const extent = sphere.radius + margin
  const endZ = Math.min(depth, (sphere.z + extent) / sliceSpacing)
  const endY = Math.min(height, (sphere.y + extent) / spacing)
  for (let z = Math.max(0, Math.ceil((sphere.z - extent) / sliceSpacing)); z < endZ; z++)
    for (let y = Math.max(0, Math.ceil((sphere.y - extent) / spacing)); y < endY; y++) {
      const axisDistanceSquared = (z * sliceSpacing - sphere.z) ** 2 + (y * spacing - sphere.y) ** 2
      if (axisDistanceSquared > extent * extent) continue
      const halfChord = Math.sqrt(extent * extent - axisDistanceSquared)
      const rowOffset = (z * height + y) * width
      const endX = Math.min(width, (sphere.x + halfChord) / spacing)
      for (let x = Math.max(0, Math.ceil((sphere.x - halfChord) / spacing)); x < endX; x++) {
        const offsetX = x * spacing - sphere.x
        const distance = sphere.radius - Math.sqrt(axisDistanceSquared + offsetX * offsetX)
        if (distance > values[rowOffset + x]!) values[rowOffset + x] = distance
      }
    }
}

/** Returns the periodic copies of `position` that lie within `extent` of [0, `period`]. */
const getPeriodicCopies = (position: number, extent: number, period: number) =>
  [position - period, position, position + period].filter((copy) => copy > -extent && copy < period + extent)

/** Adds one octave of tiling Worley noise with cells of `cellSize` to `noise`. It displaces a surface into billows. */
export function* addWorleyOctave(noise: Volume, cellSize: number, random: () => number) {
  const radius = cellSize / 2
  const octave = { ...noise, values: new Float32Array(noise.values.length).fill(-radius) }
  const periodXy = noise.width * noise.spacing
  const periodZ = noise.depth * noise.sliceSpacing
  const sphereCount = (periodXy ** 2 * periodZ) / cellSize ** 3
  if (cellSize <= noise.spacing) {
    // The octave would alias. It is skipped, but `random` advances, so that later values are the same at any spacing.
    for (let count = 0; count < 3 * sphereCount; count++) random()
    return
  }
  for (let count = 0; count < sphereCount; count++) {
    const [copiesX, copiesY, copiesZ] = [periodXy, periodXy, periodZ].map((period) =>
      getPeriodicCopies(period * random(), cellSize, period),
    )
    for (const x of copiesX!)
      for (const y of copiesY!) for (const z of copiesZ!) addSphere(octave, { x, y, z, radius }, radius)
    if (count % 256 === 0) yield
  }
  for (let index = 0; index < noise.values.length; index++)
    noise.values[index]! += NOISE_AMPLITUDE * octave.values[index]!
}

/** Returns the spheres of one cumulus: a dome of large ones, with two levels of smaller ones on the top and front. */
export function generateSpheres(random: () => number): Sphere[] {
  const sampleUniform = (min: number, max: number) => MathUtils.lerp(min, max, random())
  const spheres: Sphere[] = []
  function addRecursively(sphere: Sphere, levelCount: number) {
    const clearance =
      Math.min(sphere.x, SPRITE_SIZE.x - sphere.x, SPRITE_SIZE.y - sphere.y, sphere.z + 4) - 12
    if (clearance < sphere.radius) return
    spheres.push(sphere)
    for (let childIndex = 0; levelCount && childIndex < 5; childIndex++) {
      const azimuth = sampleUniform(-0.1, 1.1) * Math.PI
      const elevation = sampleUniform(-0.1, 1.1)
      const offset = 0.85 * sphere.radius
      const child = {
        x: sphere.x + offset * Math.cos(azimuth) * Math.cos(elevation),
        y: sphere.y + offset * Math.sin(azimuth) * Math.cos(elevation),
        z: sphere.z - offset * Math.sin(elevation),
        radius: sphere.radius * sampleUniform(0.3, 0.55),
      }
      addRecursively(child, levelCount - 1)
    }
  }
  const peakX = sampleUniform(0.38, 0.62)
  for (let index = 0; index < 12; index++) {
    const x = MathUtils.lerp(0.12, 0.88, (index + random()) / 12)
    const envelope = Math.exp(-(((x - peakX) / 0.3) ** 2))
    const tier = ((index % 3) + random()) / 3
    const root = {
      x: SPRITE_SIZE.x * x,
      y: SPRITE_SIZE.y * (0.2 + 0.44 * envelope * tier),
      z: SPRITE_SIZE.z * (0.45 + 0.5 * tier),
      radius: SPRITE_SIZE.y * (0.09 + 0.16 * envelope) * sampleUniform(0.7, 1.2),
    }
    addRecursively(root, 2)
  }
  return spheres
}
