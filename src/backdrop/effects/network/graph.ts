import { MathUtils } from 'three'
import type { Point } from '../../core/protocol.ts'
import { createSeededRandom } from '../../renderer/random.ts'
import type { Frame, Viewport } from '../../renderer/scene.ts'
import definition from './definition.ts'

/** The nodes cover this multiple of the viewport, so that links continue past its edges. */
const OVERSCAN = 1.16
/** The steps of the R2 sequence, of which every prefix is evenly spread. */
const R2_STEP = { x: 0.7548776662, y: 0.569840291 }
/** Distance between depths 0 and 1, in link lengths. Nodes far apart in depth are never linked. */
const DEPTH_RANGE = 1.15

export interface GraphNode extends Point {
  /** 0 is far and 1 is near. */
  depth: number
  /** 0 to 1: how close the pointer is. */
  focus: number
  /** A constant in [0, 1) that varies the node's appearance. */
  seed: number
}

export interface GraphLink {
  start: GraphNode
  end: GraphNode
  /** Falls from 1 to 0 as the nodes move apart. */
  strength: number
}

const getRandom = createSeededRandom(7)
const createOscillator = () => ({ frequency: 0.05 + 0.11 * getRandom(), phase: 2 * Math.PI * getRandom() })
const NODE_PATHS = Array.from({ length: definition.settings.density.max }, (_, index) => ({
  originX: 2 * ((0.5 + R2_STEP.x * index) % 1) - 1,
  originY: 2 * ((0.5 + R2_STEP.y * index) % 1) - 1,
  originDepth: getRandom(),
  seed: getRandom(),
  oscillators: [createOscillator(), createOscillator(), createOscillator()],
}))

/** Returns the mean distance between neighboring nodes, in CSS pixels. */
export const getNodeSpacing = ({ width, height }: Viewport, nodeCount: number) =>
  OVERSCAN * Math.sqrt((width * height) / nodeCount)

/** Returns the nodes of `frame`, in CSS pixels from the viewport's center with y up. */
export function computeNodes(
  viewport: Viewport,
  { nodeCount, attraction }: { nodeCount: number; attraction: number },
  { phases, pointer, disturbance }: Frame<typeof definition.settings>,
): GraphNode[] {
  const [halfWidth, halfHeight] = [viewport.width / 2, viewport.height / 2]
  const spacing = getNodeSpacing(viewport, nodeCount)
  const pointerRadius = 0.22 * Math.sqrt(viewport.width * viewport.height)

  return NODE_PATHS.slice(0, nodeCount).map(({ originX, originY, originDepth, seed, oscillators }) => {
    const [driftX = 0, driftY = 0, driftDepth = 0] = oscillators.map(({ frequency, phase }) =>
      Math.sin(frequency * phases.speed + phase),
    )
    const depth = 0.8 * originDepth + 0.1 * (1 + driftDepth)
    const amplitude = spacing * (0.45 + 0.55 * depth + 0.35 * disturbance)
    const parallax = 0.05 * (depth - 0.4)
    const x = halfWidth * (OVERSCAN * originX - parallax * pointer.x) + amplitude * driftX
    const y = halfHeight * (OVERSCAN * originY - parallax * pointer.y) + amplitude * driftY

    const [toPointerX, toPointerY] = [halfWidth * pointer.x - x, halfHeight * pointer.y - y]
    const focus = attraction * Math.exp(-(toPointerX ** 2 + toPointerY ** 2) / pointerRadius ** 2)
    return { x: x + 0.55 * focus * toPointerX, y: y + 0.55 * focus * toPointerY, depth, focus, seed }
  })
}

/** Returns a link for each pair of `nodes` that is closer than `maxLength` CSS pixels, with depth included. */
export function findLinks(nodes: GraphNode[], maxLength: number): GraphLink[] {
  const links: GraphLink[] = []
  for (const start of nodes)
    for (const end of nodes) {
      if (end === start) break
      const planarDistanceSquared = ((start.x - end.x) ** 2 + (start.y - end.y) ** 2) / maxLength ** 2
      const distanceSquared = planarDistanceSquared + (DEPTH_RANGE * (start.depth - end.depth)) ** 2
      if (distanceSquared < 1)
        links.push({ start, end, strength: 1 - MathUtils.smoothstep(Math.sqrt(distanceSquared), 0.3, 1) })
    }
  return links
}
