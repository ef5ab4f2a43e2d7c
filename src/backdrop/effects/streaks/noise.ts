import { DataTexture, LinearFilter, MathUtils, RedFormat, RepeatWrapping } from 'three'
import { createSeededRandom } from '../../renderer/random.ts'

const TEXTURE_SIZE = 256
/** Lattice cells per tile side for each octave. The amplitude halves from one octave to the next. */
const OCTAVE_CELL_COUNTS = [8, 16, 32, 64, 128]

/** Returns value noise that tiles over [0, 1]², with `cellCount` lattice cells per side. */
function createValueNoise(cellCount: number) {
  const lattice = Array.from({ length: cellCount * cellCount }, createSeededRandom(cellCount))
  const getValue = (x: number, y: number) => lattice[(x % cellCount) + cellCount * (y % cellCount)] ?? 0
  return (u: number, v: number) => {
    const x = Math.floor(u * cellCount)
    const y = Math.floor(v * cellCount)
    const weightX = MathUtils.smoothstep(u * cellCount - x, 0, 1)
    return MathUtils.lerp(
      MathUtils.lerp(getValue(x, y), getValue(x + 1, y), weightX),
      MathUtils.lerp(getValue(x, y + 1), getValue(x + 1, y + 1), weightX),
      MathUtils.smoothstep(v * cellCount - y, 0, 1),
    )
  }
}

/** Bakes five octaves of squared value noise, so that a shader needs one texture read for them. */
export function createNoiseTexture() {
  const octaves = OCTAVE_CELL_COUNTS.map(createValueNoise)
  const texels = new Uint8Array(TEXTURE_SIZE ** 2).map((_, index) => {
    const u = (index % TEXTURE_SIZE) / TEXTURE_SIZE
    const v = Math.floor(index / TEXTURE_SIZE) / TEXTURE_SIZE
    return 255 * octaves.reduce((sum, sample, octave) => sum + sample(u, v) ** 2 / (2 << octave), 0)
  })
  const texture = new DataTexture(texels, TEXTURE_SIZE, TEXTURE_SIZE, RedFormat)
  texture.wrapS = texture.wrapT = RepeatWrapping
  texture.magFilter = texture.minFilter = LinearFilter
  texture.needsUpdate = true
  return texture
}
