import { NearestFilter, Vector2, WebGLRenderTarget, type Texture, type WebGLRenderer } from 'three'
import type { MediaSource } from '../../core/protocol.ts'
import type { SettingValues } from '../../core/settings.ts'
import { Pass } from '../../renderer/pass.ts'
import type { Frame, Viewport } from '../../renderer/scene.ts'
import { assignSlots, createGlyphAtlas, FIRST_TILE_SLOT, SLOTS_PER_ROW } from './atlas.ts'
import { createLogoTexture, createPageTexture } from './cell-textures.ts'
import fragmentShader from './cells.frag.glsl?raw'
import type definition from './definition.ts'
import { computeGrid, getCellHeight } from './grid.ts'
import { createImageFitter } from './logo-image.ts'
import { createTextFitters } from './logo-text.ts'
import { rasterizeLogo } from './logo.ts'
import { createSparsePage, paginateText, type Page } from './text-layout.ts'
import { getLogoProgress, getPageState, getSwirl } from './timeline.ts'

type Settings = typeof definition.settings
type TextureUniform = { value: Texture | null }

/** GLSL literal: the glyph intensity that a byte of 255 encodes. 1 is the phosphor color. */
export const MAX_INTENSITY = '4.'

const SPARSE_SPEED_FACTOR = 0.1
const HUM_BAR_PERIOD_SECONDS = 9

/** Returns a function that calls `compute` only if `dependencies` differ from those of its previous call. */
function createMemo<T>() {
  let cache: { dependencies: unknown[]; value: T } | undefined
  return (dependencies: unknown[], compute: () => T) => {
    if (!cache?.dependencies.every((value, index) => value === dependencies[index]))
      cache = { dependencies, value: compute() }
    return cache.value
  }
}

const createTextureUniform = (): TextureUniform => ({ value: null })

function replaceTexture(uniform: TextureUniform, texture: Texture | null) {
  uniform.value?.dispose()
  uniform.value = texture
}

/** Renders the swirl and the logo to one texel per cell. `outputUniforms` hold the result and the glyph atlas. */
export function createCellPass(renderer: WebGLRenderer) {
  const target = new WebGLRenderTarget(1, 1, {
    depthBuffer: false,
    minFilter: NearestFilter,
    magFilter: NearestFilter,
  })
  const outputUniforms = {
    uCells: { value: target.texture },
    uGridSize: { value: new Vector2() },
    uLogo: createTextureUniform(),
    uLogoProgress: { value: 0 },
    uAtlas: createTextureUniform(),
    uAtlasGridSize: { value: new Vector2() },
    uSlotSize: { value: new Vector2() },
  }
  const uniforms = {
    ...outputUniforms,
    uPage: createTextureUniform(),
    uTwist: { value: 0 },
    uRotation: { value: 0 },
    uVisibleRatio: { value: 1 },
    uHumBarPhase: { value: 0 },
    uGlow: { value: 1 },
    uTearing: { value: 0 },
  }
  const pass = new Pass(renderer, {
    fragmentShader,
    uniforms,
    defines: {
      MAX_INTENSITY,
      SLOTS_PER_ROW: SLOTS_PER_ROW.toFixed(1),
      FIRST_TILE_SLOT: FIRST_TILE_SLOT.toFixed(1),
    },
  })
  const memoizePages = createMemo<Page[]>()
  const memoizeImageFitter = createMemo<ReturnType<typeof createImageFitter>>()
  const runIfPageChanged = createMemo<void>()
  const runIfLogoChanged = createMemo<void>()
  let settings: SettingValues<Settings>
  let viewport: Viewport
  let grid = computeGrid(0, 0)

  /** The atlas holds only the graphemes of `page`, so start-up time does not depend on the text's length. */
  function updatePage(page: Page) {
    const { width, height, pixelWidth } = viewport
    const cellPixelHeight = Math.ceil((getCellHeight(width, height) * pixelWidth) / width)
    runIfPageChanged([page, settings.sparse, cellPixelHeight], () => {
      const cells = settings.sparse ? createSparsePage(page, grid) : page
      const slots = assignSlots(cells.flat())
      const atlas = createGlyphAtlas(slots, cellPixelHeight)
      replaceTexture(uniforms.uAtlas, atlas.texture)
      replaceTexture(uniforms.uPage, createPageTexture(cells, slots, grid))
      uniforms.uAtlasGridSize.value.set(SLOTS_PER_ROW, atlas.rowCount)
      uniforms.uSlotSize.value.set(atlas.slotWidth, atlas.slotHeight)
    })
  }

  /** Uses the `logo` text if `image` is missing or uniform. */
  function updateLogo(image: MediaSource | undefined) {
    const { width, height, occludedRect } = viewport
    runIfLogoChanged([image, settings.logo, width, height, JSON.stringify(occludedRect)], () => {
      const imageFitter = memoizeImageFitter([image], () => image && createImageFitter(image))
      const fitters = imageFitter ? [imageFitter] : createTextFitters(settings.logo)
      replaceTexture(uniforms.uLogo, createLogoTexture(rasterizeLogo(fitters, grid, viewport), grid))
    })
  }

  return {
    outputUniforms,
    configure(nextSettings: SettingValues<Settings>, nextViewport: Viewport) {
      settings = nextSettings
      viewport = nextViewport
      grid = computeGrid(viewport.width, viewport.height)
      uniforms.uGlow.value = settings.glow
      uniforms.uGridSize.value.set(grid.columnCount, grid.rowCount)
      target.setSize(grid.columnCount, grid.rowCount)
    },
    draw({ time, phases, disturbance, media, mediaBySetting }: Frame<Settings>) {
      const { text, sparse, logoSource } = settings
      const pages = memoizePages([text, grid.columnCount, grid.rowCount], () => paginateText(text, grid))
      const { index, visibleRatio } = getPageState(time, pages.length)
      updatePage(pages[index] ?? [])
      updateLogo(logoSource === 'image' ? mediaBySetting?.logoImage?.source : undefined)
      const { twist, rotation } = getSwirl(phases.speed * (sparse ? SPARSE_SPEED_FACTOR : 1))
      uniforms.uTwist.value = twist
      uniforms.uRotation.value = rotation
      uniforms.uVisibleRatio.value = media ? 0 : visibleRatio
      uniforms.uLogoProgress.value = getLogoProgress(time)
      uniforms.uHumBarPhase.value = (phases.speed / HUM_BAR_PERIOD_SECONDS) % 1
      uniforms.uTearing.value = 3 * disturbance
      pass.draw(target)
    },
    dispose() {
      for (const uniform of [uniforms.uAtlas, uniforms.uPage, uniforms.uLogo]) replaceTexture(uniform, null)
      target.dispose()
      pass.dispose()
    },
  }
}
