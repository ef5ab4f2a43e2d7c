<script setup lang="ts">
import { computed, ref, watch } from 'vue'
import { useRoute } from 'vue-router'
import AppForm from '@/app/components/AppForm.vue'
import PasswordField from '@/app/components/PasswordField.vue'
import TextField from '@/app/components/TextField.vue'
import { useHeadingFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiAction, useApiQuery } from '@/app/portal/api/useApi.ts'
import { PASSWORD_LENGTH } from '@/shared/sign-in.ts'
import PasskeyChecklist from './PasskeyChecklist.vue'
import { useResetReturnUrl } from './useResetReturnUrl.ts'

const route = useRoute()
const token = computed(() => route.hash.slice(1))
const next = useResetReturnUrl()
const loginQuery = computed(() => (next.value ? { next: next.value } : {}))

// This request does not consume the token: a mail scanner may open the page before the user does.
const {
  data: owner,
  failure: loadFailure,
  error: loadError,
  reload,
} = useApiQuery((request) => request('POST /links/owner', { body: { token: token.value } }), {
  watchSource: () => token.value,
})
const { run, isPending, error } = useApiAction({ reload })

// The browser may hold someone else's session, which the sign-in page would otherwise continue with.
const signInQuery = computed(() => ({
  ...loginQuery.value,
  ...(owner.value && { login_hint: owner.value.email }),
  reauthenticate: 1,
}))

const keptPasskeyIds = ref<string[]>([])
const isSaved = ref(false)
// A successful save consumes the token, so the reload after it must not show the link as expired.
const isExpired = computed(() => loadFailure.value?.code === 'link-expired' && !isPending.value)

watch(token, () => {
  owner.value = undefined
  keptPasskeyIds.value = []
  isSaved.value = false
})

async function savePassword({ password = '' }: Record<string, string>) {
  const body = { token: token.value, password, keepPasskeys: keptPasskeyIds.value }
  isSaved.value = await run((request) => request('POST /links/password', { body }), {
    isApplied: () => loadFailure.value?.code === 'link-expired',
  })
}

const heading = computed(() => {
  if (isSaved.value) return { title: t('passwordReset.savedTitle'), lead: t('passwordReset.savedLead') }
  if (isExpired.value) return { title: t('passwordReset.invalidTitle'), lead: loadError.value }
  if (owner.value?.invited)
    return { title: t('passwordReset.invitationTitle'), lead: t('passwordReset.invitationLead') }
  if (owner.value) return { title: t('passwordReset.resetTitle'), lead: t('passwordReset.resetLead') }
  if (loadError.value) return { title: t('passwordReset.uncheckedTitle'), lead: loadError.value }
  return { title: t('passwordReset.checkingTitle') }
})
useHeadingFocus(() => heading.value.title)

const removedPasskeyCount = computed(() => (owner.value?.passkeys.length ?? 0) - keptPasskeyIds.value.length)
</script>

<template>
  <CardLayout v-bind="heading">
    <template v-if="isSaved">
      <p v-if="removedPasskeyCount > 0" class="hint">
        {{ t('passwordReset.removedPasskeyCount', removedPasskeyCount) }}
      </p>
      <RouterLink
        class="button primary"
        :to="{ path: '/login', query: signInQuery }"
        @click="next = undefined"
      >
        {{ t('pages.signIn') }}
      </RouterLink>
    </template>
    <RouterLink
      v-else-if="isExpired"
      class="button primary"
      :to="{ path: '/forgot-password', query: loginQuery }"
    >
      {{ t('passwordReset.requestAgain') }}
    </RouterLink>
    <AppForm v-else-if="owner" :submit="savePassword" :submit-label="t('passwordReset.save')" :error>
      <!-- Also tells a password manager which account the password belongs to. -->
      <TextField
        :label="t('passwordReset.email')"
        :model-value="owner.email"
        name="username"
        autocomplete="username"
        readonly
      />
      <PasswordField
        :label="t('passwordReset.password')"
        :hint="t('passwordReset.passwordHint', { min: PASSWORD_LENGTH.min })"
        name="password"
        autocomplete="new-password"
        data-focus
      />
      <PasskeyChecklist v-if="owner.passkeys.length" v-model="keptPasskeyIds" :passkeys="owner.passkeys" />
    </AppForm>
    <button v-else-if="loadError" type="button" class="button primary" @click="reload">
      {{ t('common.retry') }}
    </button>
  </CardLayout>
</template>
