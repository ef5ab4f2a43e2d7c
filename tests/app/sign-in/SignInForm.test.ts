import { flushPromises, mount, RouterLinkStub } from '@vue/test-utils'
import { createPinia, disposePinia } from 'pinia'
import { expect, onTestFinished, test, vi } from 'vitest'
import { config } from '@/app/config.ts'
import { backend } from '@/app/sign-in/backends/index.ts'
import SignInForm from '@/app/sign-in/SignInForm.vue'

const ALL_METHODS = { reset: true, providers: [{ id: 'acme', name: 'Acme ID' }] }
const USER = { name: 'Member', groups: [], admin: false }
const SIGNED_IN = { kind: 'signed-in', user: USER }

const createFailure = (code) => ({ kind: 'failure', code })
const createStep = (step) => ({ kind: 'step', step })
const waitForElement = (form, selector) =>
  expect.poll(() => form.find(selector).exists(), { timeout: 60_000 }).toBe(true)

function mountForm({ methods, backendMethods, props } = {}) {
  config.signIn = methods
  const originalBackend = { ...backend }
  Object.assign(backend, { currentUser: async () => USER, resume: async () => {} }, backendMethods)
  const pinia = createPinia()
  const form = mount(SignInForm, {
    props,
    attachTo: document.body,
    global: { plugins: [pinia], stubs: { RouterLink: RouterLinkStub } },
  })
  onTestFinished(() => {
    form.unmount()
    disposePinia(pinia)
    Object.assign(backend, originalBackend)
  })
  return form
}

async function submitForm(form) {
  await form.get('form').trigger('submit')
  await flushPromises()
}

test.each([
  [undefined, false],
  [ALL_METHODS, true],
])('with the methods %j, offers a reset and providers: %s', (methods, isOffered) => {
  const text = mountForm({ methods }).text()
  for (const label of ['Forgot password?', 'Continue with Acme ID'])
    expect(text.includes(label)).toBe(isOffered)
})

test('"Forgot password?" keeps next', () => {
  const originalUrl = location.href
  history.replaceState(null, '', '?next=/orders?a=1&b=2')
  const link = mountForm({ methods: ALL_METHODS }).getComponent(RouterLinkStub)
  history.replaceState(null, '', originalUrl)
  expect(link.props('to')).toMatchObject({ path: '/forgot-password', query: { next: '/orders?a=1&b=2' } })
})

test.each([
  [false, 1],
  [true, 0],
])('with preview: %s, calls resume %i times', async (preview, callCount) => {
  const resume = vi.fn(async () => {})
  mountForm({ methods: ALL_METHODS, backendMethods: { resume }, props: { preview } })
  await flushPromises()
  expect(resume).toHaveBeenCalledTimes(callCount)
})

test('shows a step instead of the form, and repeats it with its failure', async () => {
  const createCaptcha = (image) => createStep({ type: 'captcha', image })
  const answer = vi
    .fn()
    .mockResolvedValueOnce({ ...createCaptcha('data:,second'), failure: createFailure('wrong-code') })
    .mockResolvedValueOnce(SIGNED_IN)
  const form = mountForm({ backendMethods: { signIn: async () => createCaptcha('data:,first'), answer } })
  await submitForm(form)
  await waitForElement(form, 'img')

  await form.get('input').setValue('x7k')
  await submitForm(form)
  expect(answer).toHaveBeenCalledWith('x7k')
  expect([form.get('img').attributes('src'), form.get('input').element.value]).toEqual(['data:,second', ''])
  expect(form.get('[role=alert]').text()).toContain('wrong')
  expect(form.emitted('failed')).toHaveLength(1)

  await submitForm(form)
  expect(form.emitted('signedIn')).toHaveLength(1)
})

test('the new-password step submits once at a time, and keeps the password after a failure', async () => {
  const firstResponse = Promise.withResolvers()
  const answer = vi.fn().mockReturnValueOnce(firstResponse.promise).mockResolvedValueOnce(SIGNED_IN)
  const signIn = async () => createStep({ type: 'new-password', reason: 'expired' })
  const form = mountForm({ backendMethods: { signIn, answer } })
  await submitForm(form)
  await waitForElement(form, '[autocomplete=new-password]')
  expect(form.text()).toContain('has expired')
  expect(document.activeElement).toBe(form.get('input').element)

  await form.get('input').setValue(' new password ')
  await submitForm(form)
  await submitForm(form)
  expect(answer).toHaveBeenCalledExactlyOnceWith(' new password ')
  firstResponse.resolve(createFailure('unreachable'))
  await flushPromises()
  await submitForm(form)
  expect(answer).toHaveBeenLastCalledWith(' new password ')
  expect(form.emitted('signedIn')).toHaveLength(1)
})

test('resumes an enrollment, and guards its recovery codes until they are saved', async () => {
  const step = { type: 'enrol', uri: 'otpauth://totp/Foyer?secret=ABCDEFGH', replacesKey: true }
  const markRecoveryCodesSaved = vi.fn(async () => {})
  const form = mountForm({
    backendMethods: {
      resume: async () => createStep(step),
      answer: async () => ({ ...SIGNED_IN, recoveryCodes: ['code-1'] }),
      markRecoveryCodesSaved,
    },
  })
  const isUnloadAllowed = () => dispatchEvent(new Event('beforeunload', { cancelable: true }))
  await waitForElement(form, 'code')
  expect(form.get('code').text()).toBe('ABCD EFGH')
  expect(form.text()).toContain('delete that entry')

  await submitForm(form)
  expect(form.get('li').text()).toBe('code-1')
  expect([isUnloadAllowed(), form.emitted('signedIn')]).toEqual([false, undefined])
  await form.get('.primary').trigger('click')
  await flushPromises()
  expect(markRecoveryCodesSaved).toHaveBeenCalledOnce()
  expect(form.emitted('signedIn')).toHaveLength(1)
})

test('reports blocked cookies instead of an expired step', async () => {
  const form = mountForm({ backendMethods: { signIn: async () => createFailure('step-expired') } })
  await submitForm(form)
  expect(form.get('[role=alert]').text()).toContain('took too long')

  const cookieGetter = vi.spyOn(Document.prototype, 'cookie', 'get').mockReturnValue('')
  await submitForm(form).finally(() => cookieGetter.mockRestore())
  expect(form.get('[role=alert]').text()).toContain('Allow cookies')
})
