import { DataTexture, LinearFilter, LinearMipmapNearestFilter, RepeatWrapping } from 'three'
import { createSeededRandom } from '../../renderer/random.ts'
import { createSpriteBaker } from './bake-sprite.ts'
import { computeCoverage, type SpriteCoverage } from './coverage.ts'
import { generateSpheres, SPRITE_SIZE } from './volume.ts'

export const SPRITE_COUNT = 5

/** Texels per sprite unit. All show the same clouds. */
export const ATLAS_SCALES = { initial: 0.25, coarse: 0.5, medium: 2, fine: 4 }

/** The duration of one `ProgressiveAtlas.refine` call. */
const TIME_SLICE_MS = 8
/** Cross-fade progress per `refine` call. It mainly follows frames, but also completes if none are drawn. */
const FADE_STEP = { drawn: 1 / 24, idle: 1 / 500 }

/** One column of sprites; see `createSpriteBaker` for the channels. */
export interface Atlas {
  scale: number
  texture: DataTexture
  coverages: SpriteCoverage[]
}

function* generateAtlas(scale: number): Generator<void, Atlas> {
  const random = createSeededRandom(11)
  const bakeSprite = yield* createSpriteBaker(scale, random)
  const width = scale * SPRITE_SIZE.x
  const height = scale * SPRITE_SIZE.y
  const spriteBytes = 4 * width * height
  const { buffer } = new Uint8Array(spriteBytes * SPRITE_COUNT)
  const coverages = []
  for (let index = 0; index < SPRITE_COUNT; index++) {
    const texels = new Uint8ClampedArray(buffer, index * spriteBytes, spriteBytes)
    yield* bakeSprite(generateSpheres(random), texels)
    coverages.push(computeCoverage(texels, width, height))
  }
  const texture = new DataTexture(new Uint8Array(buffer), width, height * SPRITE_COUNT)
  // The borders are transparent, so any wrap mode is correct, and this one is the fastest in software WebGL.
  texture.wrapS = texture.wrapT = RepeatWrapping
  texture.magFilter = LinearFilter
  texture.minFilter = LinearMipmapNearestFilter
  texture.generateMipmaps = texture.needsUpdate = true
  return { scale, texture, coverages }
}

/** Bakes the atlas at `scale` synchronously. */
export function bakeAtlas(scale: number): Atlas {
  const generator = generateAtlas(scale)
  for (;;) {
    const result = generator.next()
    if (result.done) return result.value
  }
}

/** Starts with the smallest atlas, then bakes finer ones in time slices and cross-fades to each. */
export class ProgressiveAtlas {
  current = bakeAtlas(ATLAS_SCALES.initial)
  /** The atlas that is fading out. */
  previous?: Atlas
  /** The weight of `previous`, from 0 to 1. */
  previousWeight = 0
  targetScale = ATLAS_SCALES.medium
  /** Set by the scene on each draw. While it stays false, the intermediate states are not on screen. */
  wasDrawn = false
  private generator?: Generator<void, Atlas>

  /** Advances baking or the cross-fade by one step. Returns true once only the atlas at `targetScale` is in use. */
  refine(): boolean {
    const { wasDrawn } = this
    this.wasDrawn = false
    if (this.previous) {
      this.previousWeight = Math.max(0, this.previousWeight - (wasDrawn ? FADE_STEP.drawn : FADE_STEP.idle))
      if (this.previousWeight) return false
      this.previous.texture.dispose()
      this.previous = undefined
      return false
    }
    if (this.current.scale === this.targetScale) {
      this.generator = undefined
      return true
    }
    // While frames are shown, each intermediate scale is baked first, because it is ready much sooner.
    const nextScale = Object.values(ATLAS_SCALES).find((scale) => scale > this.current.scale) ?? Infinity
    this.generator ??= generateAtlas(wasDrawn ? Math.min(nextScale, this.targetScale) : this.targetScale)
    for (const deadline = performance.now() + TIME_SLICE_MS; performance.now() < deadline;) {
      const result = this.generator.next()
      if (!result.done) continue
      this.previous = this.current
      this.previousWeight = 1
      this.current = result.value
      this.generator = undefined
      break
    }
    return false
  }

  dispose() {
    this.current.texture.dispose()
    this.previous?.texture.dispose()
  }
}
