<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import AppForm from '@/app/components/AppForm.vue'
import PasswordField from '@/app/components/PasswordField.vue'
import { focusPage } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import { backend } from '@/app/sign-in/backends/index.ts'
import type { Outcome, SignedIn, Step } from '@/shared/sign-in.ts'
import AnswerField from './AnswerField.vue'
import AuthenticatorKey from './AuthenticatorKey.vue'
import RecoveryCodes from './RecoveryCodes.vue'

const { step, handleOutcome } = defineProps<{
  step: Step
  error?: string
  /** Receives the outcome of each submission. The form accepts no other until its promise settles. */
  handleOutcome: (outcome?: Outcome) => Promise<void>
}>()
defineEmits<{ back: [] }>()

const usesRecoveryCode = ref(false)
const attemptCount = ref(0)
/** Withheld until its recovery codes are saved, because the page redirects as soon as it gets the outcome. */
const enrollment = shallowRef<SignedIn>()

const allowsRecoveryCode = computed(() => step.type === 'code' && step.recovery)
const answerField = computed(() => {
  if (step.type === 'captcha') return { label: t('steps.captcha') }
  if (usesRecoveryCode.value) return { label: t('steps.recoveryCode'), hint: t('steps.recoveryHint') }
  return {
    label: t('steps.code'),
    hint: allowsRecoveryCode.value ? t('steps.codeHint') : undefined,
    numeric: true,
  }
})

async function submitAnswer({ answer = '' }: Record<string, string>) {
  const outcome = await backend.answer?.(answer)
  if (outcome?.kind === 'signed-in' && outcome.recoveryCodes) enrollment.value = outcome
  else await handleOutcome(outcome)
  // A code is valid for one attempt, so its field is recreated empty.
  if (outcome?.kind !== 'signed-in') attemptCount.value++
}

async function completeEnrollment() {
  await backend.markRecoveryCodesSaved?.()
  await handleOutcome(enrollment.value)
}
</script>

<template>
  <RecoveryCodes
    v-if="enrollment?.recoveryCodes"
    :codes="enrollment.recoveryCodes"
    @saved.once="completeEnrollment"
  />
  <div v-else class="step">
    <AppForm
      v-if="step.type === 'new-password'"
      :submit="submitAnswer"
      :submit-label="t('steps.changePassword')"
      :error
    >
      <h2>{{ step.reason === 'expired' ? t('steps.passwordExpired') : t('steps.passwordMustChange') }}</h2>
      <PasswordField
        :label="t('steps.newPassword')"
        name="answer"
        autocomplete="new-password"
        data-focus
        @vue:mounted="focusPage"
      />
    </AppForm>
    <AppForm v-else :submit="submitAnswer" :submit-label="t('steps.verify')" :error>
      <div v-if="step.type === 'enrol'">
        <h2>{{ t('steps.enrollTitle') }}</h2>
        <AuthenticatorKey :uri="step.uri" :replaces-key="step.replacesKey" />
      </div>
      <img v-if="step.type === 'captcha'" :src="step.image" :alt="t('steps.captchaImage')" />
      <AnswerField :key="`${attemptCount} ${usesRecoveryCode}`" v-bind="answerField" />
    </AppForm>
    <div class="actions">
      <button type="button" @click="$emit('back')">{{ t('steps.back') }}</button>
      <button v-if="allowsRecoveryCode" type="button" @click="usesRecoveryCode = !usesRecoveryCode">
        {{ usesRecoveryCode ? t('steps.useApp') : t('steps.useRecovery') }}
      </button>
    </div>
  </div>
</template>

<style scoped>
.step {
  display: grid;
  gap: 1rem;
}

h2 {
  margin-bottom: 0.25rem;
  font-size: 1rem;
  font-weight: 600;
}

img {
  max-width: 100%;
  border-radius: var(--radius);
  background: white;
}

.actions {
  display: flex;
  justify-content: space-between;
  gap: 1rem;
}

.actions button {
  min-height: 1.5rem;
  color: var(--ink);
  font-size: 0.875rem;
  text-decoration: underline;
  text-underline-offset: 0.2em;
}
</style>
