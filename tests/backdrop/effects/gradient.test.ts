import { expect, onTestFinished, test } from 'vitest'
import { createSceneHarness } from '../../support/scene-harness.ts'

test.each([0, 1])(
  'with five equal colors and grain %i, the mean color on screen is that color',
  async (grain) => {
    const harness = await createSceneHarness('gradient')
    onTestFinished(harness.dispose)
    const colors = Object.fromEntries([1, 2, 3, 4, 5].map((index) => [`colour${index}`, '#3b82c6']))
    const { data } = harness.renderFrame({ settings: { ...colors, grain } })
    for (const [channel, expected] of [0x3b, 0x82, 0xc6].entries()) {
      const values = data.filter((_, index) => index % 4 === channel)
      expect(values.reduce((sum, value) => sum + value, 0) / values.length).toBeCloseTo(expected, 0)
    }
  },
)
