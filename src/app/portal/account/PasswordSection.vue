<script setup lang="ts">
import { computed, ref } from 'vue'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import PasswordField from '@/app/components/PasswordField.vue'
import { t } from '@/app/i18n/index.ts'
import { hasFailureCode } from '@/app/portal/api/client.ts'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { setDeferredFailure } from '@/app/portal/sign-in/session-status.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import type { AccountOverview } from '@/shared/portal/account.ts'
import { PASSWORD_LENGTH } from '@/shared/sign-in.ts'
import AccountSection from './AccountSection.vue'

const { managedBy, reload } = defineProps<{
  managedBy: AccountOverview['managedBy']
  reload: () => Promise<boolean>
}>()

const session = useSessionStore()
const { run, failure, error, clearFailure } = useApiAction({ reload })
const isDialogOpen = ref(false)
const isChanged = ref(false)

const isDirectoryUser = computed(() => managedBy.kind === 'directory')
const formError = computed(() => {
  if (failure.value?.code === 'wrong-credentials') return t('account.password.incorrect')
  if (failure.value?.code === 'unreachable') return t('account.password.responseLost')
  return error.value
})

function openDialog() {
  isDialogOpen.value = true
  isChanged.value = false
  clearFailure()
}

async function changePassword({ current = '', password = '' }: Record<string, string>) {
  isChanged.value = await run((request) =>
    request('POST /account/password', { body: { current, password } }).catch((error) => {
      // A change revokes the session, and the lost response held the new cookie. The reload then
      // redirects to the sign-in form, which must explain that the password may have changed.
      if (hasFailureCode(error, 'unreachable'))
        setDeferredFailure({
          kind: 'failure',
          code: 'unreachable',
          message: t('account.password.responseLost'),
        })
      throw error
    }),
  )
  if (session.user) setDeferredFailure(undefined)
  if (isChanged.value) isDialogOpen.value = false
}
</script>

<template>
  <AccountSection
    v-if="managedBy.kind === 'provider'"
    :title="t('account.password.providerTitle')"
    :lead="t('account.password.providerLead', { provider: managedBy.name })"
  />
  <AccountSection
    v-else
    :title="t('account.password.title')"
    :lead="isDirectoryUser ? t('account.password.directoryLead') : t('account.password.lead')"
    :success="isChanged ? t('account.password.changed') : undefined"
  >
    <template #action>
      <button type="button" class="button quiet small" @click="openDialog">
        {{ t('account.password.change') }}
      </button>
    </template>
    <AppDialog v-if="isDialogOpen" :title="t('account.password.change')" @close="isDialogOpen = false">
      <AppForm :submit="changePassword" :submit-label="t('account.save')" :error="formError">
        <!-- Tells a password manager which entry to update. -->
        <input
          name="username"
          autocomplete="username"
          :value="isDirectoryUser ? session.user?.username : session.user?.email"
          hidden
        />
        <PasswordField
          :label="t('account.password.current')"
          name="current"
          autocomplete="current-password"
        />
        <PasswordField
          :label="t('account.password.new')"
          :hint="
            isDirectoryUser
              ? t('account.password.directoryHint')
              : t('account.password.hint', { min: PASSWORD_LENGTH.min })
          "
          name="password"
          autocomplete="new-password"
        />
      </AppForm>
    </AppDialog>
  </AccountSection>
</template>
