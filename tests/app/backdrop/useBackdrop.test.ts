import { mount } from '@vue/test-utils'
import { createPinia, setActivePinia } from 'pinia'
import { beforeEach, expect, test } from 'vitest'
import { ref } from 'vue'
import { applyOverrides } from '@/app/backdrop/apply-overrides.ts'
import { useBackdropStore } from '@/app/backdrop/store.ts'
import { useBackdrop } from '@/app/backdrop/useBackdrop.ts'

const mountPage = (config, options) =>
  mount({ setup: () => void useBackdrop(config, options), render: () => null })

function getShownConfig() {
  const { request, overrides } = useBackdropStore()
  return applyOverrides(request.config, overrides)
}

beforeEach(() => {
  localStorage.clear()
  setActivePinia(createPinia())
})

test('shows the latest request, and the previous one after it is removed', () => {
  mountPage({ effect: 'crt' })
  const dialog = mountPage({ effect: 'wave' })
  expect(getShownConfig().effect).toBe('wave')
  dialog.unmount()
  expect(getShownConfig().effect).toBe('crt')
})

test('follows a reactive config', () => {
  const config = ref({ effect: 'clouds', settings: { speed: 1 } })
  mountPage(config)
  expect(getShownConfig().settings.speed).toBe(1)
  config.value.settings.speed = 2
  expect(getShownConfig().settings.speed).toBe(2)
})

test("lets the visitor's choice override the page until it is reset", () => {
  const store = useBackdropStore()
  mountPage({ effect: 'crt' })
  store.selectBackdrop({ effect: 'none', preset: 'paper' })
  expect(getShownConfig()).toMatchObject({ effect: 'none', preset: 'paper' })
  store.selectBackdrop()
  expect(getShownConfig().effect).toBe('crt')
})

test("ignores the visitor's choice in a preview", () => {
  useBackdropStore().selectBackdrop({ effect: 'none' })
  mountPage({ effect: 'crt' }, { getPreview: () => ({ pixelRatio: 1 }) })
  expect(getShownConfig().effect).toBe('crt')
})
