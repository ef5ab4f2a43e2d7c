import * as fc from 'fast-check'
import { Vector2, Vector3 } from 'three'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { ATLAS_SCALES, bakeAtlas } from '../../../src/backdrop/effects/clouds/atlas.ts'
import { findPuffsInFrustum, generatePuffs, LOOP_LENGTH } from '../../../src/backdrop/effects/clouds/field.ts'
import { cullOccludedParts } from '../../../src/backdrop/effects/clouds/occlusion.ts'
import { LOOP_SECONDS } from '../../../src/backdrop/effects/clouds/uniforms.ts'
import { computePsnr, createSceneHarness, SIX_WEEKS_SECONDS } from '../../support/scene-harness.ts'
import { createReferenceClouds } from './clouds-reference.ts'

let harness, reference
beforeAll(async () => {
  harness = await createSceneHarness('clouds')
  reference = await createSceneHarness('clouds', createReferenceClouds)
})
afterAll(() => {
  harness.dispose()
  reference.dispose()
})

test.for([
  { preset: 'day', width: 1280, height: 720, time: 8 },
  { preset: 'dawn', width: 390, height: 844, time: 100 },
  { preset: 'night', width: 1024, height: 768, time: LOOP_SECONDS - 3 },
  { preset: 'classic', width: 2560, height: 720, time: 171 },
])('$preset at $width×$height matches the reference renderer', async (options, { annotate }) => {
  const psnr = computePsnr(harness.renderFrame(options), reference.renderFrame(options))
  await annotate(`${psnr.toFixed(1)} dB`)
  expect(psnr).toBeGreaterThan(43)
})

/** Returns the PSNR between two frames that are 1/60 s apart, centered on `time`. */
const computeFrameStepPsnr = (time) =>
  computePsnr(harness.renderFrame({ time: time - 1 / 120 }), harness.renderFrame({ time: time + 1 / 120 }))

test('has no discontinuity at the end of the loop', () => {
  const baseline = Math.min(
    computeFrameStepPsnr(LOOP_SECONDS - 0.1),
    computeFrameStepPsnr(LOOP_SECONDS + 0.1),
  )
  expect(baseline).toBeGreaterThan(35)
  expect(computeFrameStepPsnr(LOOP_SECONDS)).toBeGreaterThan(baseline - 1.5)
})

test('moves as smoothly after six weeks as in the first loop', () => {
  const time = SIX_WEEKS_SECONDS + 20
  expect(computeFrameStepPsnr(time)).toBeLessThan(Infinity)
  expect(computeFrameStepPsnr(time)).toBeCloseTo(computeFrameStepPsnr(time % LOOP_SECONDS), 0)
})

/** Returns the fraction of lit pixels below the horizon, between the relative x positions `start` and `end`. */
function getCloudCoverage({ data, width, height }, start, end) {
  const reds = []
  for (let y = Math.round(0.55 * height); y < height; y++)
    for (let x = Math.round(start * width); x < end * width; x++) reds.push(data[4 * (y * width + x)])
  return reds.filter((red) => red > 70).length / reds.length
}

test.for([
  [32, 9],
  [48, 9],
  [9, 21],
])('covers both edges of a %i:%i viewport at any pointer position', ([aspectX, aspectY]) => {
  const black = '#000000'
  const settings = { zenith: black, sky: black, horizon: black, shadow: black, orb: 'none', haze: 0 }
  for (const time of [0, 50, 130, 200])
    for (const x of [-1, 1]) {
      const frame = { pointer: { x, y: 1 } }
      const image = harness.renderFrame({ width: 30 * aspectX, height: 30 * aspectY, time, settings, frame })
      expect(x < 0 ? getCloudCoverage(image, 0, 0.04) : getCloudCoverage(image, 0.96, 1)).toBeGreaterThan(0.3)
    }
})

test('applies pointer parallax to the clouds but not to the sky', () => {
  const [centered, offset] = [0, 1].map((x) => harness.renderFrame({ frame: { pointer: { x, y: 0 } } }))
  const getTopQuarter = ({ data }) => data.slice(0, data.length / 4)
  expect(getTopQuarter(offset)).toEqual(getTopQuarter(centered))
  expect(computePsnr(offset, centered)).toBeLessThan(35)
})

describe('refinement', () => {
  /** Returns the RMS of the horizontal second derivative of red in the bottom eighth, where the nearest puffs are. */
  function measureDetail({ data, width, height }) {
    let sum = 0
    for (let index = data.length * (7 / 8); index < data.length - 4; index += 4)
      sum += (data[index - 4] - 2 * data[index] + data[index + 4]) ** 2
    return Math.sqrt(sum / ((width * height) / 8))
  }

  test('fades from the coarse sprites in small steps, and ends on the same frame in every scene', async () => {
    const progressive = await createSceneHarness('clouds')
    onTestFinished(() => progressive.dispose())
    const frames = [progressive.renderFrame({ refine: false })]
    while (!progressive.scene.refine()) frames.push(progressive.renderFrame({ refine: false }))
    const steps = frames.slice(1).map((frame, index) => computePsnr(frame, frames[index]))
    expect(computePsnr(frames[0], frames.at(-1))).toSatisfy((psnr) => psnr > 25 && psnr < 45)
    expect(Math.min(...steps)).toBeGreaterThan(48)
    expect(computePsnr(frames.at(-1), harness.renderFrame())).toBe(Infinity)
  })

  test('adds detail to near puffs at 4K', async () => {
    const large = await createSceneHarness('clouds')
    onTestFinished(() => large.dispose())
    // The atlas depends on the screen's size. Half its resolution is enough to measure, and faster.
    const options = { width: 1920, height: 1080, pixelRatio: 2, scale: 0.5 }
    large.renderFrame()
    const mediumDetail = measureDetail(large.renderFrame({ ...options, refine: false }))
    expect(measureDetail(large.renderFrame(options))).toBeGreaterThan(1.1 * mediumDetail)
  })
})

test('occlusion culling removes more than a tenth of the puffs’ area at any camera position', async () => {
  const puffs = generatePuffs()
  const { coverages } = bakeAtlas(ATLAS_SCALES.coarse)
  function sumArea(clippedPuffs, cameraZ) {
    let area = 0
    for (const { puff, outline, stripMask } of clippedPuffs) {
      const { top, bottom, stripWidth } = outline
      const puffArea =
        Math.abs(puff.width * puff.height) / ((puff.z - cameraZ + LOOP_LENGTH) % LOOP_LENGTH) ** 2
      for (let strip = 0; strip < top.length - 1; strip++)
        if (stripMask & (1 << strip))
          area +=
            (puffArea * stripWidth * (top[strip] - bottom[strip] + top[strip + 1] - bottom[strip + 1])) / 2
    }
    return area
  }
  const property = fc.property(fc.nat(LOOP_LENGTH - 1), (z) => {
    const camera = { position: new Vector3(0, 1.3, z), tanHalfFov: new Vector2(0.64, 0.36), horizonY: -0.04 }
    const candidates = findPuffsInFrustum(puffs, camera.position, camera.tanHalfFov)
    const unoccluded = candidates.flatMap((puff) => cullOccludedParts([puff], coverages, camera).clippedPuffs)
    expect(sumArea(cullOccludedParts(candidates, coverages, camera).clippedPuffs, z)).toBeLessThan(
      0.9 * sumArea(unoccluded, z),
    )
  })
  await fc.assert(property, { seed: 1, numRuns: 10 })
})
