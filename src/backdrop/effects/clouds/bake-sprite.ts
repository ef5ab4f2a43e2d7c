/* eslint-disable @typescript-eslint/no-non-null-assertion -- every index is bounded by its loop */
// Volume rendering of cloud sprites on the CPU. The generators yield after about a millisecond of work.
import { MathUtils } from 'three'
import { createSeededRandom } from '../../renderer/random.ts'
import { addSphere, addWorleyOctave, createVolume, SPRITE_SIZE, type Sphere, type Volume } from './volume.ts'

/** Noise cannot displace the surface farther outward than this, in sprite units. */
const MAX_DISPLACEMENT = 9
/** For shadowing, density rises from 0 to 1 between these distances. */
const SHADOW_EDGE = { start: -4.5, end: 4.5 }
/** Attenuation per unit of optical depth. Skylight comes from all directions, so it penetrates farther. */
const SUN_EXTINCTION = 0.17
const SKY_EXTINCTION = 0.075
/** For visibility, density starts at this distance. */
const VISIBLE_EDGE_START = -1.1
/** Samples between two slices of the distance field. */
const STEPS_PER_SLICE = 3
const MAX_SLICE_SPACING = 6
const MIN_TRANSMITTANCE = 0.02

const DETAIL_TILE_SIZE = { x: 32, y: 32, z: 32 }
const DETAIL_CELL_SIZES = [7, 3, 1.4]
/** An octave with fewer texels per cell would alias. */
const MIN_TEXELS_PER_CELL = 4
/** The largest value of the detail noise. */
const MAX_DETAIL = 1.8
const RELIEF_STRENGTH = 0.046

/** Per voxel: the distance, then the light from the upper left, the upper right and the sky, from 0 to 1. */
const CHANNEL_COUNT = 4

/**
 * Returns tiling high-frequency noise at `texelsPerUnit`. Its channels are the displacement, and a factor for each
 * light that brightens the slopes which face it.
 */
function* createDetailNoise(texelsPerUnit: number): Generator<void, Volume> {
  const noise = createVolume(DETAIL_TILE_SIZE, 1 / texelsPerUnit, 1)
  const random = createSeededRandom(3)
  for (const cellSize of DETAIL_CELL_SIZES)
    if (cellSize * texelsPerUnit >= MIN_TEXELS_PER_CELL) yield* addWorleyOctave(noise, cellSize, random)
  const { width, depth, values } = noise
  const voxels = new Float32Array(CHANNEL_COUNT * values.length)
  const reliefScale = RELIEF_STRENGTH * texelsPerUnit
  const getValue = (x: number, y: number, z: number) =>
    values[(z * width + (y & (width - 1))) * width + (x & (width - 1))]!
  for (let z = 0, index = 0; z < depth; z++) {
    for (let y = 0; y < width; y++)
      for (let x = 0; x < width; x++, index += CHANNEL_COUNT) {
        const value = getValue(x, y, z)
        voxels[index] = Math.min(value, MAX_DETAIL)
        voxels[index + 1] = 1 + reliefScale * (value - getValue(x - 1, y + 1, z))
        voxels[index + 2] = 1 + reliefScale * (value - getValue(x + 1, y + 1, z))
        voxels[index + 3] = 1 + reliefScale * (value - getValue(x, y + 1, z))
      }
    yield
  }
  return { ...noise, values: voxels }
}

/** The displacement is 0 and the light factors are 1. */
const NO_DETAIL: Volume = { ...createVolume({ x: 1, y: 1, z: 1 }, 1, 1), values: Float32Array.of(0, 1, 1, 1) }

/**
 * Displaces slice `z` of `shape` by `noise`, lights it, and writes it to `voxels`. Each voxel's optical depth toward
 * a light is a weighted sum of its neighbors', so one front-to-back sweep gives soft shadows without shadow rays.
 * The weights set the light's direction. On entry, `opticalDepths` holds the previous slice.
 */
function lightSlice(
  shape: Volume,
  noise: Volume,
  z: number,
  opticalDepths: Float32Array[],
  voxels: Float32Array,
) {
  const { width, height, spacing, values } = shape
  const [left, right, sky] = opticalDepths as [Float32Array, Float32Array, Float32Array]
  for (let y = height - 2; y >= 0; y--) {
    const noiseOffset = ((z % noise.depth) * noise.height + (y % noise.height)) * noise.width
    for (let x = 1, index = y * width + 1; x < width - 1; x++, index++) {
      const voxelIndex = z * width * height + index
      const output = CHANNEL_COUNT * voxelIndex
      if (values[voxelIndex]! <= -MAX_DISPLACEMENT) {
        voxels[output] = -MAX_DISPLACEMENT
        continue
      }
      const distance = values[voxelIndex]! + noise.values[noiseOffset + (x & (noise.width - 1))]!
      const ramp = Math.min(
        1,
        Math.max(0, (distance - SHADOW_EDGE.start) / (SHADOW_EDGE.end - SHADOW_EDGE.start)),
      )
      const density = spacing * ramp * ramp * ramp
      const above = index + width
      left[index] =
        density +
        0.45 * left[above - 1]! +
        0.25 * left[above]! +
        0.24 * left[index - 1]! +
        0.05 * left[index]!
      right[index] = density + 0.7 * right[above + 1]! + 0.24 * right[index + 1]! + 0.05 * right[index]!
      sky[index] = density + 0.27 * (sky[above - 1]! + sky[above]! + sky[above + 1]!) + 0.17 * sky[index]!
      voxels[output] = distance
      voxels[output + 1] = 1 / (1 + SUN_EXTINCTION * left[index]!)
      voxels[output + 2] = 1 / (1 + SUN_EXTINCTION * right[index]!)
      voxels[output + 3] = 1 / (1 + SKY_EXTINCTION * sky[index]!)
    }
  }
}

/** One xz plane of a lit volume. */
interface Plane {
  /** Stored with z varying fastest. */
  voxels: Float32Array
  /** For each x, the first and last z that can be visible. `first` exceeds `last` if there is none. */
  first: Uint8Array
  last: Uint8Array
}

/** Interpolates the plane of `voxels` at `gridY` into `plane`. */
function interpolatePlane(
  { width, height, depth }: Volume,
  voxels: Float32Array,
  gridY: number,
  plane: Plane,
) {
  const y = Math.min(Math.floor(gridY), height - 3)
  const weight = Math.min(1, gridY - y)
  const rowLength = CHANNEL_COUNT * width
  const { voxels: output, first, last } = plane
  first.fill(depth)
  last.fill(0)
  for (let z = 0; z < depth; z++)
    for (let x = 0, source = (z * height + y) * rowLength; x < width; x++, source += CHANNEL_COUNT) {
      const target = CHANNEL_COUNT * (x * depth + z)
      const distance = voxels[source]! + weight * (voxels[source + rowLength]! - voxels[source]!)
      output[target] = distance
      if (distance <= -MAX_DISPLACEMENT) continue
      if (distance > VISIBLE_EDGE_START - MAX_DETAIL) {
        if (z < first[x]!) first[x] = z
        last[x] = z
      }
      for (let channel = 1; channel < CHANNEL_COUNT; channel++) {
        const value = voxels[source + channel]!
        output[target + channel] = value + weight * (voxels[source + channel + rowLength]! - value)
      }
    }
}

/** Ray marches `plane` along z, front to back, and writes texel row `y` of the sprite to `row`. */
function integrateRow(
  shape: Volume,
  { voxels, first, last }: Plane,
  detail: Volume,
  y: number,
  row: Uint8ClampedArray,
) {
  const { width, depth, sliceSpacing } = shape
  const texelCount = row.length / 4
  const texelsPerUnit = texelCount / SPRITE_SIZE.x
  const v = y / (texelsPerUnit * SPRITE_SIZE.y)
  // The base of a cloud is shadowed by its neighbors, has softer edges, and fades into them.
  const ambientOcclusion = MathUtils.smoothstep(v, -0.15, 0.7)
  const baseFade = MathUtils.smoothstep(v, 0.08, 0.28)
  const edgeSharpness = MathUtils.lerp(0.17, 0.24 + 0.03 * texelsPerUnit, MathUtils.smoothstep(v, 0.1, 0.5))
  const stepOpacity = Math.min(1, (0.75 * sliceSpacing) / STEPS_PER_SLICE)
  const minDistance = VISIBLE_EDGE_START - (detail === NO_DETAIL ? 0 : MAX_DETAIL)
  const columnLength = CHANNEL_COUNT * depth
  const noise = detail.values
  const noiseMask = detail.width - 1
  for (let x = 0; x < texelCount; x++) {
    const gridX = Math.min(Math.max((x * width) / texelCount, 1), width - 2.001)
    const column = Math.floor(gridX)
    const weightX = gridX - column
    const startZ = Math.max(0, Math.min(first[column]!, first[column + 1]!) - 1)
    const endZ = baseFade ? Math.min(depth - 1, Math.max(last[column]!, last[column + 1]!) + 1) : 0
    const noiseOffset = (y & noiseMask) * detail.width + (x & noiseMask)
    let transmittance = 1
    let left = 0
    let right = 0
    let sky = 0
    for (let z = startZ; z < endZ && transmittance > MIN_TRANSMITTANCE; z++) {
      const index = column * columnLength + CHANNEL_COUNT * z
      const nearDistance = sampleBilinear(voxels, index, columnLength, weightX, 0)
      const farDistance = sampleBilinear(voxels, index, columnLength, weightX, 1)
      if (nearDistance < minDistance && farDistance < minDistance) continue
      // Light is sampled once per slice, at the opacity-weighted mean depth.
      let opacity = 0
      let meanZ = 0
      let leftWeight = 0
      let rightWeight = 0
      let skyWeight = 0
      for (let step = 0; step < STEPS_PER_SLICE; step++) {
        const weightZ = step / STEPS_PER_SLICE
        const noiseZ = (z * STEPS_PER_SLICE + step) & (detail.depth - 1)
        const noiseIndex = CHANNEL_COUNT * (noiseZ * detail.width * detail.width + noiseOffset)
        const distance = nearDistance + weightZ * (farDistance - nearDistance) + noise[noiseIndex]!
        if (distance <= VISIBLE_EDGE_START) continue
        const ramp = (distance - VISIBLE_EDGE_START) * edgeSharpness
        const weight = (transmittance - opacity) * (ramp < 1 ? ramp * ramp : 1) * stepOpacity
        opacity += weight
        meanZ += weight * weightZ
        leftWeight += weight * noise[noiseIndex + 1]!
        rightWeight += weight * noise[noiseIndex + 2]!
        skyWeight += weight * noise[noiseIndex + 3]!
      }
      if (opacity < 1e-4) continue
      meanZ /= opacity
      transmittance -= opacity
      left += leftWeight * sampleBilinear(voxels, index + 1, columnLength, weightX, meanZ)
      right += rightWeight * sampleBilinear(voxels, index + 2, columnLength, weightX, meanZ)
      sky += skyWeight * sampleBilinear(voxels, index + 3, columnLength, weightX, meanZ)
    }
    // Empty texels are fully lit, so that texture filtering produces no dark fringe.
    const lightScale = (255 * ambientOcclusion) / (1.01 - transmittance)
    row[4 * x] = lightScale * (left + 0.01)
    row[4 * x + 1] = lightScale * (right + 0.01)
    row[4 * x + 2] = lightScale * (sky + 0.01)
    row[4 * x + 3] = 255 * baseFade * Math.min(1, (1 - transmittance) / (1 - MIN_TRANSMITTANCE))
  }
}

function sampleBilinear(
  values: Float32Array,
  index: number,
  strideX: number,
  weightX: number,
  weightZ: number,
) {
  const start = values[index]! + weightZ * (values[index + CHANNEL_COUNT]! - values[index]!)
  const end =
    values[index + strideX]! + weightZ * (values[index + strideX + CHANNEL_COUNT]! - values[index + strideX]!)
  return start + weightX * (end - start)
}

/**
 * Returns a generator function that renders spheres to RGBA texels, bottom row first. R and G are the light from the
 * upper left and upper right, B is the light from the sky, and A is opacity.
 * @param texelsPerUnit A power of two from 0.25 to 4. Below 1, the distance field is coarser and there is no detail noise.
 * @param random Positions the low-frequency noise.
 */
export function* createSpriteBaker(texelsPerUnit: number, random: () => number) {
  const spacing = Math.max(1, 1 / texelsPerUnit)
  const noise = createVolume({ x: 64, y: 64, z: 48 }, spacing, Math.min(3 * spacing, MAX_SLICE_SPACING))
  for (const cellSize of [16, 8, 4]) yield* addWorleyOctave(noise, cellSize, random)
  const detail = texelsPerUnit > 1 ? yield* createDetailNoise(texelsPerUnit) : NO_DETAIL
  const shape = createVolume(SPRITE_SIZE, spacing, noise.sliceSpacing)
  const voxels = new Float32Array(CHANNEL_COUNT * shape.values.length)
  const plane = {
    voxels: new Float32Array(CHANNEL_COUNT * shape.width * shape.depth),
    first: new Uint8Array(shape.width),
    last: new Uint8Array(shape.width),
  }
  const rowLength = 4 * SPRITE_SIZE.x * texelsPerUnit

  return function* bakeSprite(spheres: Sphere[], texels: Uint8ClampedArray) {
    shape.values.fill(-MAX_DISPLACEMENT)
    for (const sphere of spheres) yield addSphere(shape, sphere, MAX_DISPLACEMENT)
    voxels.fill(1)
    plane.voxels.fill(1)
    const opticalDepths = [0, 1, 2].map(() => new Float32Array(shape.width * shape.height))
    for (let z = 0; z < shape.depth; z++) yield lightSlice(shape, noise, z, opticalDepths, voxels)
    for (let y = 0; y < texels.length / rowLength; y++) {
      interpolatePlane(shape, voxels, y / (texelsPerUnit * spacing), plane)
      yield integrateRow(shape, plane, detail, y, texels.subarray(y * rowLength, (y + 1) * rowLength))
    }
  }
}
