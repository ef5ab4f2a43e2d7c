<script setup lang="ts">
import { computed, ref } from 'vue'
import AppForm from '@/app/components/AppForm.vue'
import TextField from '@/app/components/TextField.vue'
import { useHeadingFocus } from '@/app/composables/focus.ts'
import { config } from '@/app/config.ts'
import { locale, t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import { restoreFragment } from '@/app/portal/sign-in/useDestination.ts'
import { getReturnUrl } from '@/shared/return-url.ts'
import { useResetReturnUrl } from './useResetReturnUrl.ts'

const canSendMail = config.signIn?.reset
const next = getReturnUrl(location.search)

const resetReturnUrl = useResetReturnUrl()
const { run, error } = useApiAction()
const isSent = ref(false)

const heading = computed(() => {
  if (isSent.value) return { title: t('passwordReset.sentTitle'), lead: t('passwordReset.sentLead') }
  const lead = canSendMail ? t('passwordReset.requestLead') : t('passwordReset.noMailLead')
  return { title: t('passwordReset.requestTitle'), lead }
})
useHeadingFocus(() => isSent.value)

async function requestLink({ username: name = '' }: Record<string, string>) {
  resetReturnUrl.value = next && restoreFragment(next)
  isSent.value = await run((request) =>
    request('POST /links/request', { body: { name, language: locale.value } }),
  )
}
</script>

<template>
  <CardLayout v-bind="heading">
    <p v-if="isSent" class="hint">{{ t('passwordReset.externalHint') }}</p>
    <AppForm v-else-if="canSendMail" :submit="requestLink" :submit-label="t('passwordReset.send')" :error>
      <TextField
        :label="t('signIn.username')"
        name="username"
        autocomplete="username"
        autocapitalize="none"
        spellcheck="false"
        required
        data-focus
      />
    </AppForm>
    <RouterLink class="button quiet" :to="{ path: '/login', query: next ? { next } : {}, hash: $route.hash }">
      {{ t('passwordReset.backToSignIn') }}
    </RouterLink>
  </CardLayout>
</template>
