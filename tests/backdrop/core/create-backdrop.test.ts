import { expect, onTestFinished, test, vi } from 'vitest'
import { createBackdrop } from '../../../src/backdrop/index.ts'
import { readColor, testEffect } from '../support/test-effect.ts'

const waitUntil = (getValue) => expect.poll(getValue, { timeout: 30_000 })

function mountBackdrop(options) {
  const container = document.body.appendChild(document.createElement('div'))
  container.style.cssText = 'width: 80px; height: 40px'
  const callbacks = { onReady: vi.fn(), onError: vi.fn(), onStats: vi.fn() }
  onTestFinished(() => container.remove())
  const backdrop = createBackdrop(container, { effect: testEffect, ...callbacks, ...options })
  onTestFinished(() => backdrop.destroy())
  return { backdrop, container, layer: container.firstElementChild, ...callbacks }
}

test('runs independent backdrops that fill their containers, and restores a container on destroy', async () => {
  const [first, second] = [mountBackdrop(), mountBackdrop({ preset: 'blue', paused: true })]
  expect(first.backdrop.status).toBe('loading')
  expect(first.layer.style.background).toContain('red-small')
  await waitUntil(() => [first.backdrop.status, second.backdrop.status]).toEqual(['live', 'paused'])
  expect(first.onReady).toHaveBeenCalledOnce()
  expect(first.layer.querySelector('canvas').getBoundingClientRect()).toEqual(
    first.container.getBoundingClientRect(),
  )
  expect([await readColor(first.backdrop), await readColor(second.backdrop)]).toEqual([
    [255, 0, 0],
    [0, 0, 255],
  ])

  first.backdrop.destroy()
  expect(first.container.outerHTML).toBe('<div style="width: 80px; height: 40px;"></div>')
  second.backdrop.update({ settings: { color: '#00ff00' } })
  await waitUntil(() => readColor(second.backdrop)).toEqual([0, 255, 0])
})

test('pauses while off screen, and draws at the full resolution with quality "full"', async () => {
  const { backdrop, container, onStats } = mountBackdrop({ quality: 'full', pixelRatio: 2 })
  await waitUntil(() => onStats.mock.lastCall?.[0].fps).toBeGreaterThan(0)
  expect(onStats.mock.lastCall[0]).toMatchObject({ width: 160, height: 80 })
  container.style.marginTop = '500vh'
  await waitUntil(() => [backdrop.status, onStats.mock.lastCall[0].fps]).toEqual(['paused', 0])
  container.style.marginTop = ''
  await waitUntil(() => backdrop.status).toBe('live')
})

test("reports a shader error at the user's line, shows the fallback, and recovers when it is fixed", async () => {
  const source = 'vec3 getColor() {\n  return undeclared;\n}'
  const { backdrop, layer, onError, onReady } = mountBackdrop({ settings: { source }, time: 1 })
  await waitUntil(() => backdrop.status).toBe('still')
  expect(onError).toHaveBeenCalledExactlyOnceWith({
    code: 'scene-failed',
    line: 2,
    message: expect.stringContaining('undeclared'),
  })
  expect(layer.style.background).toBe('rgb(255, 0, 0)')

  backdrop.update({ settings: { source: source.replace('undeclared', 'uColor.grb') } })
  await waitUntil(() => onReady.mock.calls.length).toBe(1)
  expect(await readColor(backdrop)).toEqual([0, 255, 0])
})

test("falls back to the preset's poster only while the settings match it", async () => {
  const createWorker = () => {
    throw new Error('blocked')
  }
  const { backdrop, layer, onError } = mountBackdrop({
    effect: { ...testEffect, createWorker },
    settings: { speed: 2 },
  })
  expect(backdrop.status).toBe('still')
  expect(layer.style.background).toContain('red-large')
  await waitUntil(() => onError.mock.lastCall?.[0].code).toBe('worker-failed')
  backdrop.update({ settings: { color: '#00ff00' } })
  expect(layer.style.background).toBe('rgb(0, 255, 0)')
})

test('terminates a worker that reports a scene as too slow, and starts another for new settings', () => {
  const workers = []
  const createWorker = () => workers[workers.push({ postMessage() {}, terminate: vi.fn() }) - 1]
  const { backdrop } = mountBackdrop({ effect: { ...testEffect, createWorker } })
  workers[0].onmessage({ data: { type: 'error', error: { code: 'too-slow', message: '' } } })
  expect(workers[0].terminate).toHaveBeenCalled()
  backdrop.update({ paused: true })
  expect([backdrop.status, workers.length]).toEqual(['still', 1])
  backdrop.update({ preset: 'blue' })
  expect([backdrop.status, workers.length]).toEqual(['loading', 2])
})

test('falls back if the worker is blocked in its first frame', () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const worker = { postMessage() {}, terminate() {} }
  const { backdrop, onError } = mountBackdrop({ effect: { ...testEffect, createWorker: () => worker } })
  worker.onmessage({ data: { type: 'drawing', revision: 1 } })
  vi.runAllTimers()
  expect([backdrop.status, onError.mock.lastCall[0].code]).toEqual(['still', 'too-slow'])
})

test('stays in the fallback after the fourth context loss within a minute', () => {
  vi.useFakeTimers({ toFake: ['setTimeout'] })
  onTestFinished(() => vi.useRealTimers())
  const workers = []
  const createWorker = () => workers[workers.push({ postMessage() {}, terminate() {} }) - 1]
  const { backdrop } = mountBackdrop({ effect: { ...testEffect, createWorker } })
  for (let index = 0; index < 4; index++) {
    workers[index].onmessage({ data: { type: 'error', error: { code: 'context-lost', message: '' } } })
    vi.runAllTimers()
  }
  expect([backdrop.status, workers.length]).toEqual(['still', 4])
})

test.each([
  [{ effect: 'clouds' }, 'options.effect must be an effect object'],
  [{ preset: 'green' }, 'has no preset "green". Its presets: red, blue, brand.'],
  [{ settings: { sped: 1 } }, 'has no setting "sped"'],
  [{ settings: { speed: 5 } }, 'Setting "speed" of effect "test" must be a number from 0 to 4, not 5.'],
  [{ settings: { speed: NaN } }, 'must be a number from 0 to 4, not NaN.'],
  [{ settings: { color: 'red' } }, 'must be a color in the form #rrggbb'],
  [{ settings: { source: ' '.repeat(201) } }, 'at most 200 characters'],
  [{ brand: { accent: 'blue' } }, 'options.brand.accent'],
  [{ time: -1 }, 'options.time'],
])('rejects the options %j', (options, message) => {
  expect(() => mountBackdrop(options)).toThrow(message)
  expect(document.querySelector('[data-backdrop]')).toBeNull()
})
