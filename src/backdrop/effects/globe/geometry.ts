import { BufferGeometry, Float32BufferAttribute, MathUtils, Vector3 } from 'three'
import { listGridRows } from './dot-grid.ts'
import landMask from './land-mask.json'
import type { Coordinates } from './offices.ts'

const ARC_SEGMENT_COUNT = 64
/** Height of an arc's apex, in globe radii for each radian of its length. */
const ARC_HEIGHT_RATIO = 0.13
/** The first office is the hub, with arcs to at most this many others. */
const MAX_HUB_ARC_COUNT = 12
const GOLDEN_RATIO_FRACTION = 0.618034

/** Returns the unit vector of `coordinates` in Earth space: y is north, and z is longitude 0. */
const toUnitVector = ({ latitude, longitude }: Coordinates) =>
  new Vector3().setFromSphericalCoords(1, MathUtils.degToRad(90 - latitude), MathUtils.degToRad(longitude))

/** Returns one vertex for each of `positions`. */
export const createPointGeometry = (positions: Coordinates[]) =>
  new BufferGeometry().setFromPoints(positions.map(toUnitVector))

/** Returns the dots of the grid that are on land. */
export function listLandDots(): Coordinates[] {
  return listGridRows().flatMap(({ latitude, longitudes }, rowIndex) =>
    (landMask[rowIndex] ?? []).flatMap((runLength, runIndex) => {
      const run = longitudes.splice(0, runLength)
      return runIndex % 2 ? run.map((longitude) => ({ latitude, longitude })) : []
    }),
  )
}

/** Returns ribbons along great circles, from each office to the next and from the first to the others. */
export function createArcGeometry(offices: Coordinates[]): BufferGeometry {
  const points = offices.map(toUnitVector)
  const routes = points.flatMap((end, index) => {
    const starts = [points[index - 1], index > 1 && index <= MAX_HUB_ARC_COUNT && points[0]]
    return starts.flatMap((start) => (start ? { start, end } : []))
  })

  const attributes = { position: [] as number[], tangent: [] as number[], arc: [] as number[] }
  const indexes: number[] = []
  routes.forEach(({ start, end }, routeIndex) => {
    const angle = start.angleTo(end)
    const axis = start.clone().cross(end).normalize()
    // Identical or antipodal points define no great circle.
    if (!axis.lengthSq()) return
    const getPoint = (progress: number) =>
      start
        .clone()
        .applyAxisAngle(axis, angle * progress)
        .multiplyScalar(1 + ARC_HEIGHT_RATIO * angle * Math.sin(Math.PI * progress))

    for (let segment = 0; segment <= ARC_SEGMENT_COUNT; segment++) {
      const progress = segment / ARC_SEGMENT_COUNT
      const first = attributes.position.length / 3
      if (segment) indexes.push(first - 2, first - 1, first, first, first - 1, first + 1)
      for (const side of [1, -1]) {
        attributes.position.push(...getPoint(progress))
        attributes.tangent.push(
          ...getPoint(progress + 0.001)
            .sub(getPoint(progress))
            .normalize(),
        )
        attributes.arc.push(side, progress, (GOLDEN_RATIO_FRACTION * routeIndex) % 1)
      }
    }
  })

  const geometry = new BufferGeometry().setIndex(indexes)
  for (const [name, values] of Object.entries(attributes))
    geometry.setAttribute(name, new Float32BufferAttribute(values, 3))
  return geometry
}
