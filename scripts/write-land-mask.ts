// Samples Natural Earth's 1:110m land polygons (public domain, from the world-atlas package) at the dots of the
// globe effect. Run `node scripts/write-land-mask.ts` after changing the dot grid.
import { writeFileSync } from 'node:fs'
import { geoContains } from 'd3-geo'
import { feature } from 'topojson-client'
import topology from 'world-atlas/land-110m.json' with { type: 'json' }
import { listGridRows } from '../src/backdrop/effects/globe/dot-grid.ts'

const land = feature(topology as never, topology.objects.land as never)

/** For each row, the lengths of its alternating runs of water and land. */
const runLengths = listGridRows().map(({ latitude, longitudes }) => {
  const runs = [0]
  for (const longitude of longitudes) {
    const isLandRun = runs.length % 2 === 0
    runs.push(geoContains(land, [longitude, latitude]) === isLandRun ? (runs.pop() ?? 0) + 1 : 1)
  }
  return runs
})

writeFileSync(
  new URL('../src/backdrop/effects/globe/land-mask.json', import.meta.url),
  `${JSON.stringify(runLengths)}\n`,
)
