import { expect, onTestFinished, test } from 'vitest'
import { MediaSlot } from '../../../src/backdrop/renderer/media-slot.ts'
import { createSceneHarness, SIX_WEEKS_SECONDS } from '../../support/scene-harness.ts'

const createSource = (expression) =>
  `void mainImage(out vec4 color, vec2 pixel) {\n  color = vec4(${expression}, 0.);\n}`

/** Renders `source` at 40 by 20 pixels, and returns the RGBA bytes of the top left pixel. */
async function renderTopLeftPixel(source, options) {
  const harness = await createSceneHarness('shader')
  onTestFinished(harness.dispose)
  return [
    ...harness
      .renderFrame({ width: 40, height: 20, scale: 1, settings: { source }, ...options })
      .data.subarray(0, 4),
  ]
}

test('iBrandColor is the accent, and the output is opaque', async () => {
  const brand = { name: 'Acme', accent: '#e4572e' }
  expect(await renderTopLeftPixel(createSource('iBrandColor'), { brand })).toEqual([0xe4, 0x57, 0x2e, 255])
})

test('iResolution, iTime and iMouse have the units of Shadertoy', async () => {
  const source = createSource('vec3(iResolution.x, iTime, iMouse.y) / 255.')
  expect(await renderTopLeftPixel(source, { time: 8, frame: { pointer: { x: 0, y: 0.5 } } })).toEqual([
    40, 8, 15, 255,
  ])
})

test('iTime is continuous for sin(), and precise after six weeks', async () => {
  const time = SIX_WEEKS_SECONDS + 0.1
  const [red] = await renderTopLeftPixel(
    createSource('vec3(.5 + .5 * sin(mod(3. * iTime, 6.28318530718)))'),
    { time },
  )
  expect(Math.abs(red - 255 * (0.5 + 0.5 * Math.sin(3 * time)))).toBeLessThan(2)
})

test('iChannel0 is upright and repeats', async () => {
  const context = new OffscreenCanvas(8, 8).getContext('2d')
  Object.assign(context, { fillStyle: '#00f' }).fillRect(0, 0, 8, 8)
  Object.assign(context, { fillStyle: '#f00' }).fillRect(0, 0, 8, 4)
  const slot = new MediaSlot()
  slot.setSource(context.canvas.transferToImageBitmap())
  const source = createSource('texture(iChannel0, vec2(.5, 2.75)).rgb')
  expect(await renderTopLeftPixel(source, { frame: { media: slot.media } })).toEqual([255, 0, 0, 255])
})

test("a compile error has the line number of the user's source", async () => {
  await expect(renderTopLeftPixel(createSource('undeclared'))).rejects.toMatchObject({
    line: 2,
    message: expect.stringContaining('undeclared'),
  })
})

test('a source without mainImage is rejected with its cause', async () => {
  await expect(renderTopLeftPixel('void main() {}')).rejects.toThrow('must define void mainImage')
})
