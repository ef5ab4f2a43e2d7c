<script setup lang="ts">
import { computed } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import AppForm from '@/app/components/AppForm.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import PasswordField from '@/app/components/PasswordField.vue'
import TextField from '@/app/components/TextField.vue'
import { useHeadingFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import { setDeferredFailure } from '@/app/portal/sign-in/session-status.ts'
import { describeFailure } from '@/app/sign-in/describe-failure.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import { PASSWORD_LENGTH } from '@/shared/sign-in.ts'

const route = useRoute()
const router = useRouter()
const session = useSessionStore()

// The token is in the URL fragment, which never reaches a proxy's access log.
const token = computed(() => route.hash.slice(1))

const {
  data: status,
  error: loadError,
  reload,
} = useApiQuery((request) => request('POST /setup/status', { body: { token: token.value } }), {
  watchSource: () => token.value,
})
const { run, isPending, error } = useApiAction({ reload })

// A successful submission consumes the token, so the reload after it must not show the link as used.
const isFormVisible = computed(() => status.value?.valid || isPending.value)

const heading = computed(() => {
  if (isFormVisible.value) return { title: t('setup.title'), lead: t('setup.lead') }
  if (status.value) return { title: t('setup.invalidTitle') }
  return { title: loadError.value ? t('setup.uncheckedTitle') : t('setup.checkingTitle') }
})
useHeadingFocus(() => heading.value.title)

async function createAdmin({ name = '', email = '', handle, password = '' }: Record<string, string>) {
  const body = { token: token.value, name, email, username: handle || undefined, password }
  const isCreated = await run(
    async (request) => {
      const outcome = await request('POST /setup', { body })
      const { user, step } = await request('GET /session')
      if (user || step) session.applyOutcome(outcome)
      else setDeferredFailure({ kind: 'failure', code: 'cookies-blocked' })
      // The sign-in page shows the pending enrollment or the failure, or continues to the launcher.
      await router.replace('/login')
    },
    { isApplied: () => status.value?.valid === false },
  )
  if (isCreated && route.path === '/setup') await router.replace('/login')
}
</script>

<template>
  <CardLayout v-bind="heading">
    <AppForm v-if="isFormVisible" :submit="createAdmin" :submit-label="t('setup.submit')" :error>
      <TextField :label="t('setup.name')" name="name" autocomplete="name" required data-focus />
      <!-- Not named "username", so that a password manager saves the email as the account name. -->
      <TextField :label="t('setup.username')" name="handle" autocomplete="nickname" autocapitalize="none" />
      <TextField :label="t('setup.email')" name="email" type="email" autocomplete="username" required />
      <PasswordField
        :label="t('setup.password')"
        :hint="t('setup.passwordHint', { min: PASSWORD_LENGTH.min })"
        name="password"
        autocomplete="new-password"
      />
    </AppForm>
    <template v-else-if="status">
      <ErrorNotice :error="describeFailure({ kind: 'failure', code: 'link-expired' })" />
      <p class="hint">{{ t('setup.invalidHint') }}</p>
      <RouterLink class="button primary" to="/login">{{ t('pages.signIn') }}</RouterLink>
    </template>
    <RetryNotice v-else-if="loadError" :error="loadError" @retry="reload" />
  </CardLayout>
</template>
