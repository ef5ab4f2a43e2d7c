import { flushPromises, mount } from '@vue/test-utils'
import { expect, test, vi } from 'vitest'
import { h } from 'vue'
import AppForm from '@/app/components/AppForm.vue'
import PasswordField from '@/app/components/PasswordField.vue'

function mountForm(submit = vi.fn()) {
  const slots = { default: () => h(PasswordField, { label: 'Password', name: 'password' }) }
  const form = mount(AppForm, { props: { submit, submitLabel: 'Go' }, slots, attachTo: document.body })
  return { form, submit, input: form.get('input') }
}

test('reads a field that was filled with no event, and never trims it', async () => {
  const { form, submit, input } = mountForm()
  input.element.value = ' spaced '
  await form.trigger('submit')
  expect(submit).toHaveBeenCalledExactlyOnceWith({ password: ' spaced ' })
})

test('ignores a submission while another is pending', async () => {
  const response = Promise.withResolvers()
  const { form, submit } = mountForm(vi.fn(() => response.promise))
  await form.trigger('submit')
  await form.trigger('submit')
  expect(submit).toHaveBeenCalledOnce()
  response.resolve()
  await flushPromises()
  await form.trigger('submit')
  expect(submit).toHaveBeenCalledTimes(2)
})

test.each([
  [{ isComposing: true }, false],
  [{ keyCode: 229 }, false],
  [{ keyCode: 13 }, true],
])('Enter with %j submits: %s', (details, submits) => {
  const enter = new KeyboardEvent('keydown', { key: 'Enter', bubbles: true, cancelable: true, ...details })
  expect(mountForm().input.element.dispatchEvent(enter)).toBe(submits)
})

test('shows the password on request, keeps its text, and hides it again on submit', async () => {
  const { form, input } = mountForm()
  input.element.value = 'secret'
  await form.get('[aria-pressed]').trigger('click')
  expect(input.element).toMatchObject({ type: 'text', value: 'secret' })
  await form.trigger('submit')
  expect(input.element.type).toBe('password')
})

test('shows a warning while Caps Lock is on', async () => {
  const { form, input } = mountForm()
  input.element.dispatchEvent(new KeyboardEvent('keydown', { key: 'A', modifierCapsLock: true }))
  await flushPromises()
  expect(form.get('[role=status]').text()).toBe('Caps Lock is on')
  await input.trigger('blur')
  expect(form.get('[role=status]').text()).toBe('')
})
