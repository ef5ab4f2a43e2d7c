/** A position on the Earth, in degrees north and east. */
export interface Coordinates {
  latitude: number
  longitude: number
}

/** `52.52, 13.40` or `52.52° N, 13.40° E`, then an optional name that starts with a letter or `#`. */
const LINE_PATTERN =
  /^([-+]?\d+(?:\.\d+)?) ?°? ?([NS])?[ ,;\t]+([-+]?\d+(?:\.\d+)?) ?°?(?: ?([EW]))?(?:[ ,;\t]+[\p{L}#].*)?$/u

function parseLine(line: string): Coordinates | undefined {
  const [, north, northOrSouth, east, eastOrWest] = LINE_PATTERN.exec(line) ?? []
  const latitude = Number(north) * (northOrSouth === 'S' ? -1 : 1)
  const longitude = Number(east) * (eastOrWest === 'W' ? -1 : 1)
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 ? { latitude, longitude } : undefined
}

const splitLines = (text: string) =>
  text
    .normalize('NFKC')
    .replaceAll('−', '-')
    .split('\n')
    .map((line) => line.trim())

/** Returns the coordinates on each valid line of the `offices` setting. */
export const parseOffices = (text: string) => splitLines(text).flatMap((line) => parseLine(line) ?? [])

/** Returns an error message for the first invalid line of the `offices` setting, or undefined if there is none. */
export function validateOffices(text: string): string | undefined {
  const lines = splitLines(text)
  const index = lines.findIndex((line) => line && !parseLine(line))
  if (index < 0) return undefined
  return `line ${index + 1} ("${lines[index]}") must be a latitude from -90 to 90 and a longitude from -180 to 180, with decimal points, such as "52.52, 13.40 Berlin"`
}
