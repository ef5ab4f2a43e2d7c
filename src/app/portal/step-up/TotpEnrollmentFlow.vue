<script setup lang="ts">
import { shallowRef } from 'vue'
import AppForm from '@/app/components/AppForm.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import AnswerField from '@/app/sign-in/steps/AnswerField.vue'
import AuthenticatorKey from '@/app/sign-in/steps/AuthenticatorKey.vue'
import RecoveryCodes from '@/app/sign-in/steps/RecoveryCodes.vue'
import type { TotpEnrollment } from '@/shared/portal/account.ts'

const emit = defineEmits<{
  enrolled: []
  /** An enrollment may exist whose response this page did not get. */
  outdated: []
}>()

const { run, failure, error } = useApiAction()
const enrollment = shallowRef<TotpEnrollment>()
const recoveryCodes = shallowRef<string[]>()

async function runEnrollmentAction(action: Parameters<typeof run>[0]) {
  await run(action)
  if (failure.value?.code === 'already-enrolled' || failure.value?.code === 'unreachable') emit('outdated')
}

const startEnrollment = () =>
  runEnrollmentAction(async (request) => {
    enrollment.value = await request('POST /account/second-factor/start')
  })

const confirmEnrollment = ({ answer: code = '' }: Record<string, string>) =>
  runEnrollmentAction(async (request) => {
    const response = await request('POST /account/second-factor/confirm', { body: { code } })
    recoveryCodes.value = response.recoveryCodes
  })

async function markCodesAsSaved() {
  if (await run((request) => request('POST /account/second-factor/recovery-codes/saved'))) emit('enrolled')
}
</script>

<!-- The slot holds the alternatives to enrolling, and is hidden once the enrollment has started. -->
<template>
  <template v-if="recoveryCodes">
    <RecoveryCodes :codes="recoveryCodes" @saved="markCodesAsSaved" />
    <ErrorNotice :error />
  </template>
  <AppForm v-else-if="enrollment" :submit="confirmEnrollment" :submit-label="t('steps.verify')" :error>
    <AuthenticatorKey v-bind="enrollment" />
    <AnswerField :label="t('steps.code')" numeric />
  </AppForm>
  <CardActions v-else>
    <AppForm :submit="startEnrollment" :submit-label="t('stepUp.setUp')" :error />
    <slot />
  </CardActions>
</template>
