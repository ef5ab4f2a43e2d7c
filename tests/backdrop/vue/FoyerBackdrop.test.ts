import { mount } from '@vue/test-utils'
import { expect, onTestFinished, test } from 'vitest'
import { reactive } from 'vue'
import { FoyerBackdrop } from '../../../src/backdrop/vue/index.ts'
import { readColor, testEffect } from '../support/test-effect.ts'

test('fills its parent, emits ready, follows reactive settings, and keeps its slot', async () => {
  const parent = document.body.appendChild(document.createElement('div'))
  onTestFinished(() => parent.remove())
  const settings = reactive({ color: '#0000ff' })
  const wrapper = mount(FoyerBackdrop, {
    props: { effect: testEffect, settings },
    slots: { default: '<p>Content</p>' },
    attachTo: parent,
  })
  wrapper.element.parentElement.style.cssText = 'width: 80px; height: 70px'
  await expect.poll(() => wrapper.emitted('ready'), { timeout: 30_000 }).toHaveLength(1)
  expect(wrapper.emitted('statusChange')).toEqual([['live']])
  expect(wrapper.find('canvas').element.getBoundingClientRect()).toMatchObject({ width: 80, height: 70 })
  expect(wrapper.text()).toBe('Content')

  settings.color = '#00ff00'
  await expect.poll(() => readColor(wrapper.vm), { timeout: 30_000 }).toEqual([0, 255, 0])
  wrapper.unmount()
  expect(parent.querySelector('canvas')).toBeNull()
})
