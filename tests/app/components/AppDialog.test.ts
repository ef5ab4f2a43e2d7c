import { mount } from '@vue/test-utils'
import { expect, onTestFinished, test } from 'vitest'
import { userEvent } from 'vitest/browser'
import AppDialog from '@/app/components/AppDialog.vue'

function mountDialog(props) {
  const wrapper = mount(AppDialog, { props: { title: 'Title', ...props }, attachTo: document.body })
  onTestFinished(() => wrapper.unmount())
  return wrapper
}

test('Escape emits close', async () => {
  const wrapper = mountDialog()
  await userEvent.keyboard('{Escape}')
  await expect.poll(() => wrapper.emitted('close')).toBeDefined()
})

test('a persistent dialog stays open after repeated Escape presses', async () => {
  let closeCount = 0
  const wrapper = mountDialog({ persistent: true, onClose: () => closeCount++ })
  await userEvent.keyboard('{Escape}{Escape}{Escape}')
  await expect.poll(() => wrapper.get('dialog').element.open).toBe(true)
  expect([closeCount, wrapper.find('button').exists()]).toEqual([0, false])
})
