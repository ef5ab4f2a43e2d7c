// The contract of every effect. It iterates over the effect list, so a new effect is covered automatically.
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { effectIds, effects } from '../../../src/backdrop/effects/index.ts'
import { loadScene } from '../../../src/backdrop/effects/load-scene.ts'
import { getPresetIds, hasScene } from '../../../src/backdrop/effects/resolve-config.ts'
import { MediaSlot } from '../../../src/backdrop/renderer/media-slot.ts'
import { trackGlResources } from '../../support/gl-resources.ts'
import {
  computePsnr,
  createSceneHarness,
  resolveSettings,
  SIX_WEEKS_SECONDS,
} from '../../support/scene-harness.ts'

const GRADIENT_SHADER =
  'void mainImage(out vec4 color, in vec2 coord) { color = vec4(coord / iResolution.xy, 0., 1.); }'

/** Settings without which a setting has no effect, by effect and setting. */
const PREREQUISITES = { crt: { logoImage: { logoSource: 'image' } } }

/** Returns a text of `maxLines` lines. If the setting validates its text, the lines are those of its default. */
function createMaxText({ maxLines, maxLength, validate, default: defaultValue }) {
  const lines = validate ? defaultValue.split('\n') : ['Wide 星海 text']
  const text = Array.from({ length: maxLines }, (_, index) => lines[index % lines.length]).join('\n')
  return text.slice(0, maxLength)
}

/** Returns the minimum and maximum of `descriptor`; for a choice, every option. */
function getBoundaryValues(descriptor) {
  return {
    range: () => [descriptor.min, descriptor.max],
    colour: () => ['#000000', '#ffffff'],
    toggle: () => [false, true],
    choice: () => Object.keys(descriptor.options),
    text: () => ['', createMaxText(descriptor)],
    media: () => ['', 'image.png'],
    shader: () => [GRADIENT_SHADER],
  }[descriptor.kind]()
}

function createColorBarSlot() {
  const context = new OffscreenCanvas(64, 48).getContext('2d')
  for (const [index, fillStyle] of ['#e33', '#3e3', '#33e', '#eee'].entries())
    Object.assign(context, { fillStyle }).fillRect(16 * index, 0, 16, 48)
  const slot = new MediaSlot()
  slot.setSource(context.canvas.transferToImageBitmap())
  return slot
}

/** NaN is displayed as black or white, so a broken frame has very few colors. */
const countColors = ({ data }) => new Set(new Uint32Array(data.buffer)).size

describe.each(effectIds)('%s definition', (effectId) => {
  const definition = effects[effectId]
  const descriptors = Object.entries(definition.settings)

  test('has at least three presets, or one if the user supplies the shader', () => {
    const minCount = descriptors.some(([, { kind }]) => kind === 'shader') ? 1 : 3
    expect(Object.keys(definition.presets).length).toBeGreaterThanOrEqual(minCount)
  })

  test('has presets with valid settings and a valid CSS background', () => {
    for (const preset of getPresetIds(effectId)) {
      const settings = resolveSettings(effectId, { preset })
      expect(CSS.supports('background', definition.background(settings))).toBe(true)
      for (const [name, { kind, min, max }] of descriptors) {
        if (kind === 'range')
          expect(settings[name], `${preset}.${name}`).toSatisfy((value) => value >= min && value <= max)
        if (kind === 'colour') expect(settings[name], `${preset}.${name}`).toMatch(/^#[0-9a-f]{6}$/)
      }
    }
  })

  test('derives the brand preset from the accent', () => {
    expect(definition.themed('#dc2626')).not.toEqual(definition.themed('#16a34a'))
  })
})

describe.each(effectIds.filter(hasScene))('%s scene', (effectId) => {
  const descriptors = Object.entries(effects[effectId].settings)
  const firstMediaName = descriptors.find(([, { kind }]) => kind === 'media')?.[0]
  let harness, resources, mediaSlot

  /** Renders with setting `name` at `value`. Every other media setting is loaded, except the first. */
  function renderWithSetting(name, value, { target = harness, slot = mediaSlot } = {}) {
    const isLoaded = (mediaName) => (mediaName === name ? value : mediaName !== firstMediaName)
    const loaded = descriptors.filter(([mediaName, { kind }]) => kind === 'media' && isLoaded(mediaName))
    const mediaBySetting = Object.fromEntries(loaded.map(([mediaName]) => [mediaName, slot.media]))
    return target.renderFrame({
      time: 8.3,
      settings: { ...PREREQUISITES[effectId]?.[name], [name]: value },
      frame: { media: mediaBySetting[firstMediaName], mediaBySetting },
    })
  }

  beforeAll(async () => {
    harness = await createSceneHarness(effectId)
    resources = trackGlResources(harness.renderer.getContext())
    mediaSlot = createColorBarSlot()
  })
  afterAll(() => harness.dispose())

  test.each(getPresetIds(effectId))('renders preset %s in landscape and portrait', (preset) => {
    expect(countColors(harness.renderFrame({ preset }))).toBeGreaterThan(30)
    expect(countColors(harness.renderFrame({ preset, width: 130, height: 280 }))).toBeGreaterThan(30)
    expect(harness.renderer.getContext().getError()).toBe(0)
  })

  test.each([8, SIX_WEEKS_SECONDS])('is animated at %i s', (time) => {
    const [before, after] = [time, time + 2].map((frameTime) => harness.renderFrame({ time: frameTime }))
    expect(computePsnr(before, after)).toBeLessThan(50)
  })

  test('renders the same pixels for the same time, regardless of earlier frames', async () => {
    const freshHarness = await createSceneHarness(effectId)
    onTestFinished(() => freshHarness.dispose())
    harness.renderFrame({ time: 50, width: 130, height: 280, preset: 'brand' })
    expect(computePsnr(harness.renderFrame({ time: 21 }), freshHarness.renderFrame({ time: 21 }))).toBe(
      Infinity,
    )
  })

  test('responds to a disturbance', () => {
    const disturbed = harness.renderFrame({ frame: { disturbance: 1 } })
    expect(computePsnr(harness.renderFrame(), disturbed)).toBeLessThan(50)
  })

  test.each(descriptors)(
    'setting %s changes the frame, which is not blank at its limits',
    (name, descriptor) => {
      const values = [...getBoundaryValues(descriptor), descriptor.default]
      const frames = values.map((value) => renderWithSetting(name, value))
      for (const frame of frames) expect(countColors(frame)).toBeGreaterThan(3)
      expect(Math.min(...frames.map((frame) => computePsnr(frame, frames[0])))).toBeLessThan(60)
    },
  )

  test.each(['min', 'max'])('is not blank with every range at its %s', (limit) => {
    const ranges = descriptors.filter(([, { kind }]) => kind === 'range')
    const settings = Object.fromEntries(ranges.map(([name, descriptor]) => [name, descriptor[limit]]))
    expect(countColors(harness.renderFrame({ settings }))).toBeGreaterThan(3)
  })

  test('creates no WebGL objects when a range or a color changes', () => {
    harness.renderFrame()
    const createdCount = resources.getCreatedCount()
    for (const [name, descriptor] of descriptors.filter(([, { kind }]) =>
      ['range', 'colour'].includes(kind),
    )) {
      for (const value of getBoundaryValues(descriptor)) renderWithSetting(name, value)
      expect(resources.getCreatedCount(), name).toBe(createdCount)
    }
  })

  test('deletes every WebGL object that it created', async () => {
    const createScene = await loadScene(effectId)
    let ownResources
    const target = await createSceneHarness(effectId, (renderer) => {
      ownResources = trackGlResources(renderer.getContext())
      return createScene(renderer)
    })
    onTestFinished(() => target.dispose())
    const slot = createColorBarSlot()
    // Covers the objects that are created lazily: at start-up, on input, after refinement, and per setting.
    target.renderFrame({ time: 0.5, refine: false, frame: { taps: [{ x: 0, y: 0, age: 0.1 }] } })
    for (const [name, descriptor] of descriptors)
      for (const value of getBoundaryValues(descriptor)) renderWithSetting(name, value, { target, slot })
    slot.setSource()
    target.scene.dispose()
    expect(ownResources.getCreatedCount()).toBeGreaterThan(0)
    expect(ownResources.listLiveTypes()).toEqual([])
  })
})
