<script setup lang="ts">
import { computed, onScopeDispose, ref, shallowRef, useTemplateRef, watch, type Component } from 'vue'
import AppForm from '@/app/components/AppForm.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import PasswordField from '@/app/components/PasswordField.vue'
import TextField from '@/app/components/TextField.vue'
import { config } from '@/app/config.ts'
import { portal } from '@/app/extension.ts'
import { t, withMessages } from '@/app/i18n/index.ts'
import { showLoadError } from '@/app/load-errors.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import { getReturnUrl } from '@/shared/return-url.ts'
import { backend } from './backends/index.ts'
import ProviderButton from './ProviderButton.vue'
import { useSignInFlow } from './useSignInFlow.ts'

const { preview, account } = defineProps<{
  /** If true, the form is for display only, and sends no request. */
  preview?: boolean
  /** The username of a signed-in user who must authenticate again. */
  account?: string
  /** The initial value of the username field, which stays editable. */
  loginHint?: string
}>()
const emit = defineEmits<{ failed: []; signedIn: [] }>()

const session = useSessionStore()
const { error, handleOutcome, restartSignIn } = useSignInFlow({
  onFailed: () => emit('failed'),
  onSignedIn: () => emit('signedIn'),
})

const { reset: canResetPassword, remember: canRemember = true } = config.signIn ?? {}
const providers = account ? [] : (config.signIn?.providers ?? [])
const extraMethod = portal?.signInMethod
const next = getReturnUrl(location.search)
const forgotPasswordRoute = { path: '/forgot-password', query: next ? { next } : {}, hash: location.hash }

const remember = ref(false)
const step = computed(() => (preview ? undefined : session.step))
const methods = useTemplateRef('methods')
const stepComponent = shallowRef<Component>()

async function submitPassword({ username = '', password = '' }: Record<string, string>) {
  await handleOutcome(await backend.signIn?.({ name: username, password, remember: remember.value }))
}

async function signInAtProvider(providerId: string) {
  await handleOutcome(await backend.signInAt?.(providerId, remember.value))
}

// Most sign-ins have no step, so the code is downloaded when the first one is due.
const importSignInStep = withMessages(() => import('./steps/SignInStep.vue'), 'steps')

async function loadStepComponent() {
  try {
    stepComponent.value = (await importSignInStep()).default
  } catch {
    restartSignIn(await showLoadError())
  }
}

watch(step, (pendingStep) => pendingStep && loadStepComponent(), { immediate: true })
// Leaving a step removes the focused element.
watch(step, (pendingStep) => pendingStep || methods.value?.querySelector('input')?.focus(), { flush: 'post' })

if (!preview) {
  void backend.resume?.().then(handleOutcome)
  onScopeDispose(restartSignIn)
}
</script>

<template>
  <component
    :is="stepComponent"
    v-if="step && stepComponent"
    :step
    :error
    :handle-outcome
    @back="restartSignIn()"
  />
  <div v-else ref="methods" class="methods">
    <AppForm v-if="backend.signIn" :submit="submitPassword" :submit-label="t('signIn.submit')" :error>
      <TextField
        :label="t('signIn.username')"
        name="username"
        :autocomplete="extraMethod ? `username ${extraMethod.autocomplete}` : 'username'"
        autocapitalize="none"
        spellcheck="false"
        required
        v-bind="
          account ? { value: account, readonly: true } : { defaultValue: loginHint ?? '', 'data-focus': '' }
        "
      />
      <PasswordField
        :label="t('signIn.password')"
        name="password"
        autocomplete="current-password"
        :autofocus="!!account"
      />
      <div v-if="!account && (canRemember || canResetPassword)" class="options">
        <label v-if="canRemember" class="check">
          <input v-model="remember" type="checkbox" name="remember" />{{ t('signIn.remember') }}
        </label>
        <RouterLink v-if="canResetPassword" :to="forgotPasswordRoute">
          {{ t('signIn.forgotPassword') }}
        </RouterLink>
      </div>
    </AppForm>
    <ErrorNotice v-else :error />
    <div v-if="providers.length || extraMethod" class="alternatives">
      <p v-if="backend.signIn" class="hint divider">{{ t('signIn.or') }}</p>
      <ProviderButton
        v-for="{ id, name } in providers"
        :key="id"
        :class="backend.signIn ? 'quiet' : 'primary'"
        :name
        :sign-in="() => signInAtProvider(id)"
      />
      <component :is="extraMethod.button" v-if="extraMethod" :remember :preview @outcome="handleOutcome" />
    </div>
  </div>
</template>

<style scoped>
.methods {
  display: grid;
  gap: 1rem;
}

.options {
  display: flex;
  flex-wrap: wrap;
  align-items: center;
  justify-content: space-between;
  gap: 0.5rem 1rem;
  font-size: 0.875rem;
}

.alternatives {
  display: grid;
  gap: 0.5rem;
}

.divider {
  display: flex;
  align-items: center;
  gap: 0.75rem;
  margin-bottom: 0.5rem;
}

.divider::before,
.divider::after {
  content: '';
  flex: 1;
  border-top: 1px solid var(--line);
}
</style>
