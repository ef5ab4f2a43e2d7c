import * as fc from 'fast-check'
import { expect, onTestFinished, test } from 'vitest'
import { computeNodes, findLinks } from '../../../src/backdrop/effects/network/graph.ts'
import { computePsnr, createSceneHarness, resizeImage } from '../../support/scene-harness.ts'

const VIEWPORT = { width: 1280, height: 720 }

const computeNodesAt = (seconds, attraction, pointer = { x: 0, y: 0 }) =>
  computeNodes(
    VIEWPORT,
    { nodeCount: 120, attraction },
    { phases: { speed: seconds }, pointer, disturbance: 0 },
  )

test('attraction moves nodes toward the pointer', () => {
  const countNearPointer = (attraction) =>
    computeNodesAt(8, attraction, { x: 0.5, y: 0 }).filter(({ x, y }) => Math.hypot(x - 320, y) < 150).length
  expect(countNearPointer(1)).toBeGreaterThan(1.3 * countNearPointer(0))
})

test('links fade in and out, and never appear abruptly', async () => {
  const getStrengths = (seconds) =>
    new Map(
      findLinks(computeNodesAt(seconds, 0.5), 200).map(({ start, end, strength }) => [
        `${start.seed} ${end.seed}`,
        strength,
      ]),
    )
  await fc.assert(
    fc.property(fc.integer({ min: 0, max: 4_000_000 }), (seconds) => {
      const [before, after] = [getStrengths(seconds), getStrengths(seconds + 1 / 60)]
      const changes = [...before.keys(), ...after.keys()].map((key) =>
        Math.abs((before.get(key) ?? 0) - (after.get(key) ?? 0)),
      )
      expect(changes.length).toBeGreaterThan(100)
      expect(Math.max(...changes)).toBeLessThan(0.02)
    }),
    { seed: 1, numRuns: 30 },
  )
})

test('draws the same image at pixel ratios 1 and 2', async () => {
  const harness = await createSceneHarness('network')
  onTestFinished(harness.dispose)
  const size = { width: 640, height: 360 }
  const downsampled = resizeImage(harness.renderFrame({ ...size, pixelRatio: 2 }), size.width, size.height)
  expect(computePsnr(harness.renderFrame(size), downsampled)).toBeGreaterThan(38)
})
