import figlet from 'figlet'
import bannerFont from 'figlet/fonts/Banner'
import { createContext2D } from './canvas.ts'
import { collapseWhitespace, isWide, splitGraphemes } from './graphemes.ts'
import type { LogoFitter } from './logo.ts'

figlet.parseFont('Banner', bannerFont)

/** The Banner font drops or alters accents, so it is used only for ASCII. */
const ASCII_PATTERN = /^[ -~]*$/
const BANNER_LINE_HEIGHT = 9
/** Preferred width divided by height of one Banner pixel. */
const BANNER_PIXEL_ASPECT = 0.75
const SYSTEM_FONT_FAMILY = 'system-ui, sans-serif'
const SYSTEM_LINE_HEIGHT = 1.2
const MAX_LINES = 6

interface Pixel {
  x: number
  y: number
}

/** Returns the set pixels of `line` in the Banner font, centered on x = 0 and starting at y = `top`. */
function getBannerPixels(line: string, top: number): Pixel[] {
  const rows = figlet.textSync(line.toUpperCase(), { font: 'Banner' }).split('\n')
  const pixels = rows.flatMap((row, y) => [...row.matchAll(/\S/g)].map(({ index: x }) => ({ x, y: top + y })))
  const xValues = pixels.map(({ x }) => x)
  const centerX = Math.round((Math.min(...xValues) + Math.max(...xValues)) / 2)
  return pixels.map(({ x, y }) => ({ x: x - centerX, y }))
}

/** Returns a pixel between each pair of `pixels` that touch only at a corner, which smooths diagonal strokes. */
function getDiagonalFillers(pixels: Pixel[]): Pixel[] {
  const keys = new Set(pixels.map(({ x, y }) => `${x} ${y}`))
  const hasPixel = (x: number, y: number) => keys.has(`${x} ${y}`)
  return pixels.flatMap(({ x, y }) =>
    [-1, 1]
      .filter((step) => hasPixel(x + step, y + 1) && !hasPixel(x + step, y) && !hasPixel(x, y + 1))
      .map((step) => ({ x: x + step / 2, y: y + 0.5 })),
  )
}

/** Scales FIGlet's Banner font. Stems are an integer number of dots wide, so that all are equally thick. */
function createBannerFitter(lines: string[]): LogoFitter {
  const pixels = lines.flatMap((line, index) => getBannerPixels(line, index * BANNER_LINE_HEIGHT))
  const left = Math.min(...pixels.map(({ x }) => x))
  const columnCount = Math.max(...pixels.map(({ x }) => x)) - left + 1
  const rowCount = Math.max(...pixels.map(({ y }) => y)) + 1
  return (maxSize) => {
    const maxScaleX = Math.floor((2 * maxSize.width) / (columnCount + 0.4)) / 2
    const maxScaleY = Math.floor(maxSize.height / rowCount)
    const scaleX = Math.min(maxScaleX, Math.ceil(BANNER_PIXEL_ASPECT * maxScaleY))
    if (scaleX < 1) return
    const scaleY = Math.min(maxScaleY, Math.ceil(scaleX / BANNER_PIXEL_ASPECT))
    const stemWidth = Math.floor(1.34 * scaleX)
    return {
      width: Math.round((columnCount - 1) * scaleX) + stemWidth,
      height: rowCount * scaleY,
      score: (BANNER_LINE_HEIGHT * (scaleY + scaleX / BANNER_PIXEL_ASPECT)) / 2,
      draw(context) {
        for (const { x, y } of scaleX >= 2 ? [...pixels, ...getDiagonalFillers(pixels)] : pixels)
          context.fillRect(Math.round((x - left) * scaleX), Math.round(y * scaleY), stemWidth, scaleY)
      },
    }
  }
}

/** Uses the bold system font, which covers every script and applies text shaping. */
function createSystemFontFitter(lines: string[]): LogoFitter {
  const measureContext = createContext2D(1, 1)
  measureContext.font = `bold 100px ${SYSTEM_FONT_FAMILY}`
  const widthEm = Math.max(1, ...lines.map((line) => measureContext.measureText(line).width / 100))
  const heightEm = SYSTEM_LINE_HEIGHT * lines.length
  return (maxSize) => {
    const fontSize = Math.min(maxSize.width / widthEm, maxSize.height / heightEm)
    if (fontSize < 2) return
    return {
      width: fontSize * widthEm,
      height: fontSize * heightEm,
      score: fontSize,
      draw(context) {
        Object.assign(context, { font: `bold ${fontSize}px ${SYSTEM_FONT_FAMILY}`, textAlign: 'center' })
        lines.forEach((line, index) =>
          context.fillText(line, (fontSize * widthEm) / 2, fontSize * (index * SYSTEM_LINE_HEIGHT + 0.95)),
        )
      },
    }
  }
}

/** Wraps at spaces into lines of up to `maxLength` graphemes. A word is split only if it exceeds `maxLength`. */
function wrapLines(graphemes: string[], maxLength: number) {
  const lines: string[] = []
  let splitsWord = false
  for (let remaining = graphemes; remaining.length;) {
    const breakIndex = remaining.length > maxLength ? remaining.lastIndexOf(' ', maxLength) : remaining.length
    splitsWord ||= breakIndex < 0 && !isWide(remaining[maxLength] ?? '')
    lines.push(remaining.slice(0, breakIndex < 0 ? maxLength : breakIndex).join(''))
    remaining = remaining.slice(breakIndex < 0 ? maxLength : breakIndex + 1)
  }
  return { lines, splitsWord }
}

const applyScoreWeight =
  (fit: LogoFitter, weight: number): LogoFitter =>
  (maxSize) => {
    const layout = fit(maxSize)
    return layout && { ...layout, score: weight * layout.score }
  }

/** Returns a fitter for each combination of font and line count for `text`; none if it is blank. */
export function createTextFitters(text: string): LogoFitter[] {
  const name = collapseWhitespace(text)
  const graphemes = splitGraphemes(name)
  // Shorter lines overwrite longer ones, so the best balanced wrapping remains for each line count.
  const wrappings = new Map<string, ReturnType<typeof wrapLines>>()
  for (let maxLength = graphemes.length; maxLength > 0; maxLength--) {
    const wrapping = wrapLines(graphemes, maxLength)
    if (wrapping.lines.length <= MAX_LINES)
      wrappings.set(`${wrapping.lines.length} ${wrapping.splitsWord}`, wrapping)
  }
  return [...wrappings.values()].flatMap(({ lines, splitsWord }) => {
    const weight = (splitsWord ? 0.2 : 1) / lines.length ** 0.75
    const systemFontFitter = applyScoreWeight(createSystemFontFitter(lines), 0.1 * weight)
    if (!ASCII_PATTERN.test(name)) return [systemFontFitter]
    return [applyScoreWeight(createBannerFitter(lines), weight), systemFontFitter]
  })
}
