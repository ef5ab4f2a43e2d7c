import { Box2, Vector2 } from 'three'
import type { MediaSource } from '../../core/protocol.ts'
import { TILE_DOTS } from './atlas.ts'
import { createContext2D } from './canvas.ts'
import { CELL_ASPECT } from './grid.ts'
import type { LogoFitter } from './logo.ts'

type Rgb = readonly [number, number, number]

const WHITE: Rgb = [255, 255, 255]
const BLACK: Rgb = [0, 0, 0]
/** A larger image is downscaled before segmentation. */
const MAX_MASK_SIZE = 512
/** A pixel is foreground if a channel differs from the background by more than this. */
const COLOR_THRESHOLD = 64
/** If more than this fraction of the silhouette's edge is white, the logo is meant for a dark background. */
const WHITE_EDGE_RATIO = 0.1
/** Dot width divided by dot height. */
const DOT_ASPECT = (CELL_ASPECT * TILE_DOTS.y) / TILE_DOTS.x

const isOpaque = ({ data }: ImageData, index: number) => (data[4 * index + 3] ?? 0) >= 128

const hasColor = ({ data }: ImageData, index: number, color: Rgb) =>
  color.every((value, channel) => Math.abs((data[4 * index + channel] ?? 0) - value) <= COLOR_THRESHOLD)

/** Returns the color of an opaque image's corner, or else white or black, whichever the silhouette contrasts with. */
function detectBackgroundColor(image: ImageData): Rgb {
  const { data, width, height } = image
  const corners = [0, width - 1, width * (height - 1), width * height - 1]
  if (corners.every((index) => isOpaque(image, index))) return [data[0] ?? 0, data[1] ?? 0, data[2] ?? 0]
  let edgeCount = 0
  let whiteEdgeCount = 0
  for (let index = 0; index < width * height; index++) {
    if (!isOpaque(image, index) || (isOpaque(image, index - 1) && isOpaque(image, index + 1))) continue
    edgeCount++
    if (hasColor(image, index, WHITE)) whiteEdgeCount++
  }
  return whiteEdgeCount > WHITE_EDGE_RATIO * edgeCount ? BLACK : WHITE
}

/** Returns a canvas whose alpha is the foreground of `source`, and the foreground's inclusive `bounds`. */
function createForegroundMask(source: MediaSource) {
  const [sourceWidth, sourceHeight] =
    'displayWidth' in source ? [source.displayWidth, source.displayHeight] : [source.width, source.height]
  const scale = Math.min(1, MAX_MASK_SIZE / Math.max(sourceWidth, sourceHeight))
  const width = Math.ceil(scale * sourceWidth)
  const height = Math.ceil(scale * sourceHeight)
  const context = createContext2D(width, height)
  context.drawImage(source, 0, 0, width, height)
  const image = context.getImageData(0, 0, width, height)
  const backgroundColor = detectBackgroundColor(image)
  const bounds = new Box2()
  const point = new Vector2()
  for (let index = 0; index < width * height; index++) {
    // Areas in the background color become holes, so a white letter on a colored tile stays legible.
    if (!isOpaque(image, index) || hasColor(image, index, backgroundColor)) image.data[4 * index + 3] = 0
    else bounds.expandByPoint(point.set(index % width, Math.floor(index / width)))
  }
  context.putImageData(image, 0, 0)
  return { mask: context.canvas, bounds }
}

/** Returns a fitter for the cropped foreground of `image`, or undefined if the image is uniform. */
export function createImageFitter(image: MediaSource): LogoFitter | undefined {
  const { mask, bounds } = createForegroundMask(image)
  if (bounds.isEmpty()) return
  const size = bounds.getSize(new Vector2()).addScalar(1)
  return (maxSize) => {
    const scale = Math.min((DOT_ASPECT * maxSize.width) / size.x, maxSize.height / size.y)
    const width = Math.floor((scale * size.x) / DOT_ASPECT)
    const height = Math.floor(scale * size.y)
    if (Math.min(width, height) < 2) return
    return {
      width,
      height,
      score: height,
      draw(context) {
        context.imageSmoothingQuality = 'high'
        context.drawImage(mask, bounds.min.x, bounds.min.y, size.x, size.y, 0, 0, width, height)
      },
    }
  }
}
