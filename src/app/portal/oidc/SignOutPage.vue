<script setup lang="ts">
import { whenever } from '@vueuse/core'
import { computed, ref } from 'vue'
import AppForm from '@/app/components/AppForm.vue'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import UserChip from '@/app/portal/launcher/UserChip.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import { getReturnUrl, toPortalPath } from '@/shared/return-url.ts'

const session = useSessionStore()
const { data: status } = useApiQuery((request) => request('GET /session'))
const hasFailed = ref(false)

/** Loads `next` as a document, because it is the provider's endpoint, which redirects to the app. */
function continueToNextUrl() {
  const path = toPortalPath(getReturnUrl(location.search), document.baseURI) ?? '/signed-out'
  location.replace(new URL(`.${path}`, document.baseURI))
}

async function signOut() {
  hasFailed.value = !(await session.signOut())
  if (!hasFailed.value) continueToNextUrl()
}

// A session with a pending step exists too, and the endpoint would redirect back here.
const isSignedOut = computed(() => status.value && !status.value.user && !status.value.step)
whenever(isSignedOut, continueToNextUrl)
</script>

<!-- Confirms an app's logout request that does not prove that it belongs to this session. -->
<template>
  <CardLayout :title="t('launcher.stillSignedIn')" :lead="t('oidc.signOut.lead')">
    <UserChip v-if="status?.user" :user="status.user" />
    <CardActions>
      <AppForm
        :submit="signOut"
        :submit-label="t('signIn.signOut')"
        :error="hasFailed ? t('failure.unreachable') : undefined"
      />
      <RouterLink class="button quiet" to="/apps">{{ t('oidc.signOut.cancel') }}</RouterLink>
    </CardActions>
  </CardLayout>
</template>
