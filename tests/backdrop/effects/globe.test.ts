import { expect, onTestFinished, test } from 'vitest'
import { listLandDots } from '../../../src/backdrop/effects/globe/geometry.ts'
import { parseOffices, validateOffices } from '../../../src/backdrop/effects/globe/offices.ts'
import { createSceneHarness } from '../../support/scene-harness.ts'

test.each([
  '-33.87, 151.21',
  '-33.87 151.21 Sydney',
  '-33.87;151.21;Sydney',
  '\u00a0−33.87，151.21\u00a0悉尼\r',
  '33.87° S, 151.21° E # office',
])('parses the office %j', (line) => {
  expect(validateOffices(`\n${line}\n`)).toBeUndefined()
  expect(parseOffices(line)).toEqual([{ latitude: -33.87, longitude: 151.21 }])
})

test.each(['Berlin', '52,52, 13,40', '52,52 13,40', '151.21, -33.87', '52.52'])(
  'rejects the office %j',
  (line) => {
    expect(validateOffices(`0, 0\n${line}`)).toContain(`line 2 ("${line}")`)
  },
)

test('has dots on 29% of the sphere, on land and not on water', () => {
  const dots = listLandDots()
  const hasDot = (latitude, longitude) =>
    dots.some((dot) => Math.hypot(dot.latitude - latitude, dot.longitude - longitude) < 1.5)
  const sphereSquareDegrees = 41_253
  expect(dots.length / sphereSquareDegrees).toBeCloseTo(0.29, 1)
  expect({ sahara: hasDot(23, 10), australia: hasDot(-25, 135), brazil: hasDot(-10, -55) }).toEqual({
    sahara: true,
    australia: true,
    brazil: true,
  })
  expect([hasDot(30, -40), hasDot(-20, 80), hasDot(0, -140)]).toEqual([false, false, false])
})

test('draws an office at its coordinates, and hides it on the far side', async () => {
  const harness = await createSceneHarness('globe')
  onTestFinished(harness.dispose)
  const renderCenterPixel = (longitude) => {
    const settings = { offices: '40, -74', latitude: 40, longitude, x: 0, y: 0, speed: 0, arcs: '#ff0000' }
    const { data } = harness.renderFrame({ width: 600, height: 600, settings })
    return [...data.subarray(4 * (300 * 600 + 300)).subarray(0, 3)]
  }
  expect(renderCenterPixel(-74)).toEqual([255, 0, 0])
  expect(renderCenterPixel(106)).not.toEqual([255, 0, 0])
})
