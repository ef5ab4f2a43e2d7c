/** Degrees of arc between neighboring dots. land-mask.json is generated for this value. */
export const DOT_SPACING_DEGREES = 1

/** Returns the circles of latitude that carry dots, from south to north, with evenly spaced longitudes in degrees. */
export function listGridRows(): { latitude: number; longitudes: number[] }[] {
  return Array.from({ length: 180 / DOT_SPACING_DEGREES }, (_, rowIndex) => {
    const latitude = (rowIndex + 0.5) * DOT_SPACING_DEGREES - 90
    const dotCount = Math.round((360 / DOT_SPACING_DEGREES) * Math.cos((latitude * Math.PI) / 180))
    return {
      latitude,
      longitudes: Array.from({ length: dotCount }, (_, index) => (360 * index) / dotCount - 180),
    }
  })
}
