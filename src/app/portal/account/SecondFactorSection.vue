<script setup lang="ts">
import { shallowRef, watch } from 'vue'
import AppBadge from '@/app/components/AppBadge.vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import { t } from '@/app/i18n/index.ts'
import { hasFailureCode } from '@/app/portal/api/client.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import RecoveryCodesDialog from '@/app/portal/recovery-codes/RecoveryCodesDialog.vue'
import { hasUnsavedRecoveryCodes } from '@/app/portal/sign-in/session-status.ts'
import AnswerField from '@/app/sign-in/steps/AnswerField.vue'
import AuthenticatorKey from '@/app/sign-in/steps/AuthenticatorKey.vue'
import type { AccountOverview, TotpEnrollment } from '@/shared/portal/account.ts'
import AccountRow from './AccountRow.vue'
import AccountSection from './AccountSection.vue'

type Dialog =
  | { type: 'enroll'; enrollment: TotpEnrollment }
  | { type: 'codes'; codes: string[] }
  | { type: 'remove' | 'regenerate' }

const { secondFactor, reload } = defineProps<{
  secondFactor: NonNullable<AccountOverview['secondFactor']>
  reload: () => Promise<boolean>
}>()

const { run, isPending, error, clearFailure } = useApiAction({ reload })
const dialog = shallowRef<Dialog>()

function setDialog(nextDialog?: Dialog) {
  dialog.value = nextDialog
  clearFailure()
}

/** The user may have enrolled in another tab, or in the confirm-identity dialog. The reload shows that. */
function ignoreAlreadyEnrolled(error: unknown) {
  if (!hasFailureCode(error, 'already-enrolled')) throw error
  return undefined
}

async function startEnrollment() {
  let enrollment: TotpEnrollment | undefined
  await run(async (request) => {
    enrollment = await request('POST /account/second-factor/start').catch(ignoreAlreadyEnrolled)
  })
  // Only after `run` has settled, because it would ignore a code that is submitted earlier.
  if (enrollment) setDialog({ type: 'enroll', enrollment })
}

async function confirmEnrollment({ answer: code = '' }: Record<string, string>) {
  const isEnrolled = await run(
    async (request) => {
      const result = await request('POST /account/second-factor/confirm', { body: { code } }).catch(
        ignoreAlreadyEnrolled,
      )
      if (result) dialog.value = { type: 'codes', codes: result.recoveryCodes }
    },
    { isApplied: () => secondFactor.enabled },
  )
  if (isEnrolled && dialog.value?.type === 'enroll') setDialog()
}

const regenerateCodes = () =>
  run(async (request) => {
    const { recoveryCodes } = await request('POST /account/second-factor/recovery-codes')
    dialog.value = { type: 'codes', codes: recoveryCodes }
  })

async function removeSecondFactor() {
  const isRemoved = await run((request) => request('POST /account/second-factor/remove'), {
    isApplied: () => !secondFactor.enabled,
  })
  if (isRemoved) setDialog()
}

// If the response with new codes was lost, only the overview reveals that they exist.
watch(
  () => secondFactor,
  ({ recoveryCodesUnsaved }) => {
    if (dialog.value?.type !== 'codes') hasUnsavedRecoveryCodes.value = recoveryCodesUnsaved
  },
)
</script>

<template>
  <AccountSection
    :title="t('account.secondFactor.title')"
    :lead="t('account.secondFactor.lead')"
    :error="dialog ? undefined : error"
  >
    <template #badge>
      <AppBadge :success="secondFactor.enabled">
        {{ secondFactor.enabled ? t('account.secondFactor.on') : t('account.secondFactor.off') }}
      </AppBadge>
    </template>
    <template v-if="!secondFactor.enabled" #action>
      <button type="button" class="button primary small" :aria-busy="isPending" @click="startEnrollment">
        {{ t('account.secondFactor.setUp') }}
      </button>
    </template>
    <template v-if="secondFactor.enabled" #rows>
      <AccountRow
        icon="phone"
        :title="t('account.secondFactor.authenticator')"
        :detail="
          secondFactor.required ? t('account.secondFactor.required') : t('account.secondFactor.optional')
        "
      >
        <button
          v-if="!secondFactor.required"
          type="button"
          class="button quiet small"
          @click="setDialog({ type: 'remove' })"
        >
          {{ t('account.secondFactor.turnOff') }}
        </button>
      </AccountRow>
      <AccountRow
        icon="list"
        :title="t('account.secondFactor.recoveryCodes')"
        :detail="t('account.secondFactor.remainingCount', { count: secondFactor.recoveryCodesLeft })"
      >
        <button type="button" class="button quiet small" @click="setDialog({ type: 'regenerate' })">
          {{ t('account.secondFactor.regenerate') }}
        </button>
      </AccountRow>
    </template>

    <AppDialog v-if="dialog?.type === 'enroll'" :title="t('account.secondFactor.title')" @close="setDialog()">
      <AppForm :submit="confirmEnrollment" :submit-label="t('steps.verify')" :error>
        <AuthenticatorKey v-bind="dialog.enrollment" />
        <AnswerField :label="t('steps.code')" numeric />
      </AppForm>
    </AppDialog>
    <RecoveryCodesDialog v-else-if="dialog?.type === 'codes'" :codes="dialog.codes" @saved="setDialog()" />
    <AppDialog
      v-else-if="dialog?.type === 'remove'"
      :title="t('account.secondFactor.turnOffTitle')"
      :lead="t('account.secondFactor.turnOffLead')"
      @close="setDialog()"
    >
      <AppForm :submit="removeSecondFactor" :submit-label="t('account.secondFactor.turnOff')" :error />
    </AppDialog>
    <AppDialog
      v-else-if="dialog?.type === 'regenerate'"
      :title="t('account.secondFactor.regenerateTitle')"
      :lead="t('account.secondFactor.regenerateLead')"
      @close="setDialog()"
    >
      <AppForm :submit="regenerateCodes" :submit-label="t('account.secondFactor.regenerate')" :error />
    </AppDialog>
  </AccountSection>
</template>
