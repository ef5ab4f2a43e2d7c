import { CanvasTexture, LinearFilter, RedFormat } from 'three'
import { createContext2D, type Context2D } from './canvas.ts'
import { isWide } from './graphemes.ts'
import { CELL_ASPECT } from './grid.ts'

/** A logo cell is a tile of dots, identified by a bit mask in row-major order. */
export const TILE_DOTS = { x: 2, y: 4 }

// The atlas holds printable ASCII starting with the space, then every tile, then the page's other graphemes.
export const SLOTS_PER_ROW = 128
export const FIRST_TILE_SLOT = 96
export const FIRST_DYNAMIC_SLOT = FIRST_TILE_SLOT + 256

const ASCII_CHARACTERS = Array.from({ length: 95 }, (_, slot) => String.fromCharCode(32 + slot))
/** Listing common CJK fonts avoids a system font fallback search per character, which triples the time. */
const FONT_FAMILY = `ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace,
  "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC"`
const MAX_TEXTURE_SIZE = 4096
/** Barrel distortion misaligns glyphs with pixels. Below this cell height, 2× supersampling keeps them sharp. */
const SUPERSAMPLING_THRESHOLD = 22

/** Maps each of `graphemes` to a slot. A non-ASCII grapheme gets two adjacent slots in one row. */
export function assignSlots(graphemes: Iterable<string>) {
  const slots = new Map(ASCII_CHARACTERS.map((character, slot) => [character, slot]))
  for (const grapheme of graphemes)
    if (!slots.has(grapheme))
      slots.set(grapheme, FIRST_DYNAMIC_SLOT + 2 * (slots.size - ASCII_CHARACTERS.length))
  return slots
}

function drawGlyph(context: Context2D, grapheme: string, width: number, height: number) {
  context.beginPath()
  context.rect(0, 0, width, height)
  context.clip()
  context.fillText(grapheme, width / 2, 0.77 * height, width)
}

/** Fills the dots in `dotMask` and overlays a brighter `#`, so that a logo is legible but made of characters. */
function drawTile(context: Context2D, dotMask: number, width: number, height: number) {
  const dotWidth = width / TILE_DOTS.x
  const dotHeight = height / TILE_DOTS.y
  context.beginPath()
  for (let dot = 0; dot < TILE_DOTS.x * TILE_DOTS.y; dot++)
    if (dotMask & (1 << dot))
      context.rect(
        (dot % TILE_DOTS.x) * dotWidth,
        Math.floor(dot / TILE_DOTS.x) * dotHeight,
        dotWidth,
        dotHeight,
      )
  context.clip()
  context.globalAlpha = dotMask === 255 ? 0.5 : 0.68
  context.fill()
  context.globalAlpha = 1
  context.font = `bold ${1.1 * height}px ${FONT_FAMILY}`
  context.fillText('#', width / 2, 0.89 * height, width)
}

/** Rasterizes `slots` and all tiles into a single-channel texture, for cells of `cellPixelHeight` device pixels. */
export function createGlyphAtlas(slots: Map<string, number>, cellPixelHeight: number) {
  const slotCount = FIRST_DYNAMIC_SLOT + 2 * (slots.size - ASCII_CHARACTERS.length)
  const rowCount = Math.ceil(slotCount / SLOTS_PER_ROW)
  const requestedHeight = cellPixelHeight * (cellPixelHeight < SUPERSAMPLING_THRESHOLD ? 2 : 1)
  const maxHeight = MAX_TEXTURE_SIZE / Math.max(rowCount, SLOTS_PER_ROW * CELL_ASPECT)
  const slotHeight = Math.floor(Math.min(requestedHeight, maxHeight))
  const slotWidth = Math.round(slotHeight * CELL_ASPECT)
  const context = createContext2D(SLOTS_PER_ROW * slotWidth, rowCount * slotHeight)
  const { canvas } = context
  Object.assign(context, {
    fillStyle: '#fff',
    textAlign: 'center',
    font: `${0.9 * slotHeight}px ${FONT_FAMILY}`,
  })

  function drawInSlot(slot: number, draw: () => void) {
    context.save()
    context.translate((slot % SLOTS_PER_ROW) * slotWidth, Math.floor(slot / SLOTS_PER_ROW) * slotHeight)
    draw()
    context.restore()
  }
  for (const [grapheme, slot] of slots)
    drawInSlot(slot, () => drawGlyph(context, grapheme, slotWidth * (isWide(grapheme) ? 2 : 1), slotHeight))
  // Bloom: adds a blurred copy of the glyphs.
  context.save()
  Object.assign(context, { shadowColor: '#fff9', shadowBlur: 0.2 * slotHeight })
  context.drawImage(canvas, 0, 0)
  context.restore()
  for (let dotMask = 1; dotMask < 256; dotMask++)
    drawInSlot(FIRST_TILE_SLOT + dotMask, () => drawTile(context, dotMask, slotWidth, slotHeight))

  Object.assign(context, { globalCompositeOperation: 'destination-over', fillStyle: '#000' })
  context.fillRect(0, 0, canvas.width, canvas.height)

  const texture = new CanvasTexture(canvas)
  Object.assign(texture, { format: RedFormat, flipY: false, generateMipmaps: false, minFilter: LinearFilter })
  return { texture, slotWidth, slotHeight, rowCount }
}
