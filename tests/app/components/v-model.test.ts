import { mount } from '@vue/test-utils'
import { expect, test } from 'vitest'
import PasswordField from '@/app/components/PasswordField.vue'
import SegmentedControl from '@/app/components/SegmentedControl.vue'
import TextField from '@/app/components/TextField.vue'

test.each(Object.entries({ TextField, PasswordField }))(
  '%s binds v-model in both directions',
  async (_name, component) => {
    const values = []
    const field = mount(component, {
      props: { label: 'Label', modelValue: 'first', 'onUpdate:modelValue': (value) => values.push(value) },
    })
    const input = field.get('input')
    expect(input.element.value).toBe('first')
    await input.setValue('second')
    expect(values).toEqual(['second'])
    await field.setProps({ modelValue: '' })
    expect(input.element.value).toBe('')
  },
)

test('TextField without v-model keeps a value that was set without an event', async () => {
  const field = mount(TextField, { props: { label: 'Label' } })
  await field.get('input').setValue('typed')
  field.get('input').element.value = 'autofilled'
  await field.setProps({ hint: 'Causes a render' })
  expect(field.get('input').element.value).toBe('autofilled')
})

test('SegmentedControl binds v-model', async () => {
  const control = mount(SegmentedControl, {
    props: { label: 'Size', options: { s: 'Small', l: 'Large' }, modelValue: 's' },
  })
  expect(control.get(':checked').element.value).toBe('s')
  await control.get('[value=l]').setValue()
  expect(control.emitted('update:modelValue')).toEqual([['l']])
})
