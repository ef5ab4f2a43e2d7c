type Vector3 = [number, number, number]

/** A color in the perceptually uniform OKLCH space. */
export interface Oklch {
  /** 0 to 1. */
  lightness: number
  /** 0 to about 0.3. */
  chroma: number
  /** Degrees. */
  hue: number
}

const RGB_TO_LMS: Vector3[] = [
  [0.4122214708, 0.5363325363, 0.0514459929],
  [0.2119034982, 0.6806995451, 0.1073969566],
  [0.0883024619, 0.2817188376, 0.6299787005],
]
const LMS_TO_OKLAB: Vector3[] = [
  [0.2104542553, 0.793617785, -0.0040720468],
  [1.9779984951, -2.428592205, 0.4505937099],
  [0.0259040371, 0.7827717662, -0.808675766],
]
const OKLAB_TO_LMS: Vector3[] = [
  [1, 0.3963377774, 0.2158037573],
  [1, -0.1055613458, -0.0638541728],
  [1, -0.0894841775, -1.291485548],
]
const LMS_TO_RGB: Vector3[] = [
  [4.0767416621, -3.3077115913, 0.2309699292],
  [-1.2684380046, 2.6097574011, -0.3413193965],
  [-0.0041960863, -0.7034186147, 1.707614701],
]

const GAMUT_MAPPING_STEP = 0.004
/** Mean lightness above which dark text has more contrast than white text. */
const LIGHT_BACKGROUND_THRESHOLD = 0.63

const applyMatrix = (rows: Vector3[], [x, y, z]: Vector3) =>
  rows.map(([a, b, c]) => a * x + b * y + c * z) as Vector3
const decodeSrgb = (value: number) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4)
const encodeSrgb = (value: number) =>
  value <= 0.0031308 ? 12.92 * value : 1.055 * value ** (1 / 2.4) - 0.055
const parseLinearRgb = (hex: string) =>
  [1, 3, 5].map((offset) => decodeSrgb(parseInt(hex.slice(offset, offset + 2), 16) / 255)) as Vector3

/** Converts `hex` (`#rrggbb`) to OKLCH. */
export function toOklch(hex: string): Oklch {
  const lms = applyMatrix(RGB_TO_LMS, parseLinearRgb(hex))
  const [lightness, a, b] = applyMatrix(LMS_TO_OKLAB, lms.map(Math.cbrt) as Vector3)
  return { lightness, chroma: Math.hypot(a, b), hue: (Math.atan2(b, a) * 180) / Math.PI }
}

/** Converts to `#rrggbb`. Outside the sRGB gamut, `chroma` is reduced; `lightness` and `hue` are preserved. */
export function toHex({ lightness, chroma, hue }: Oklch): string {
  const angle = (hue * Math.PI) / 180
  const lms = applyMatrix(OKLAB_TO_LMS, [lightness, chroma * Math.cos(angle), chroma * Math.sin(angle)])
  const bytes = applyMatrix(LMS_TO_RGB, lms.map((value) => value ** 3) as Vector3).map((value) =>
    Math.round(255 * encodeSrgb(value)),
  )
  if (chroma > 0 && bytes.some((byte) => byte < 0 || byte > 255))
    return toHex({ lightness, chroma: Math.max(0, chroma - GAMUT_MAPPING_STEP), hue })
  return `#${bytes.map((byte) => Math.min(255, Math.max(0, byte)).toString(16).padStart(2, '0')).join('')}`
}

/** Returns `hex` at `lightness`, with its chroma multiplied by `chromaScale` and its hue rotated by `hueShift` degrees. */
export function createShade(hex: string, lightness: number, chromaScale = 1, hueShift = 0): string {
  const { chroma, hue } = toOklch(hex)
  return toHex({ lightness, chroma: chroma * chromaScale, hue: hue + hueShift })
}

/** Like `createShade`, but shifts yellow hues toward amber, because a dark yellow appears olive. */
export function createDarkShade(hex: string, lightness: number, chromaScale = 1): string {
  const yellowWeight = Math.exp(-(((toOklch(hex).hue - 98) / 24) ** 2))
  return createShade(hex, lightness, chromaScale, -42 * yellowWeight)
}

/** Returns `hex` with its lightness raised to `minLightness`, or unchanged if it is lighter. */
export const createLightShade = (hex: string, minLightness: number) =>
  createShade(hex, Math.max(minLightness, toOklch(hex).lightness))

/** Returns whether the CSS `background` needs dark text, from the mean lightness of its opaque hex colors. */
export function isLightBackground(background: string): boolean {
  const lightnesses = (background.match(/#[0-9a-f]{6}\b/g) ?? []).map((hex) => toOklch(hex).lightness)
  return lightnesses.reduce((sum, value) => sum + value, 0) / lightnesses.length > LIGHT_BACKGROUND_THRESHOLD
}
