<script setup lang="ts">
import { useEventListener } from '@vueuse/core'
import { computed, ref, watch } from 'vue'
import { useRouter } from 'vue-router'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import { fetchDestination, restoreFragment } from '@/app/portal/sign-in/useDestination.ts'
import { describeFailure } from '@/app/sign-in/describe-failure.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import { getReturnUrl } from '@/shared/return-url.ts'
import UserChip from './UserChip.vue'

const router = useRouter()
const session = useSessionStore()
const next = getReturnUrl(location.search)

const {
  data,
  error: loadError,
  reload,
} = useApiQuery(async (request) => {
  const [{ user }, destination] = await Promise.all([request('GET /session'), fetchDestination(next)])
  return { user, destination }
})
const hasSignOutFailed = ref(false)

const lead = computed(() => {
  if (!data.value) return undefined
  const { destination } = data.value
  return destination ? t('launcher.accessDenied', { app: destination.name }) : t('launcher.notListed')
})
/** The user who lacks access to a listed app. Another account cannot help with an unlisted URL. */
const deniedUser = computed(() => data.value?.destination && data.value.user)

async function switchAccount() {
  hasSignOutFailed.value = !(await session.signOut())
  if (!hasSignOutFailed.value) await router.push({ path: '/login', query: { next } })
}

// Access may have been granted, or the session may have ended, since the redirect to this page.
watch(data, (result) => {
  const { user, destination } = result ?? {}
  if (!destination) return
  const route = { query: { next }, hash: location.hash }
  if (destination.access === 'allowed') location.replace(restoreFragment(destination.url))
  else if (destination.access === 'second-factor') void router.replace({ ...route, path: '/step-up' })
  else if (!user) void router.replace({ ...route, path: '/login' })
})
useEventListener(document, 'visibilitychange', () => document.hidden || reload())
</script>

<template>
  <CardLayout :title="t('launcher.notPermitted')" :lead :backdrop="data?.destination?.backdrop">
    <RetryNotice v-if="loadError" :error="loadError" @retry="reload" />
    <UserChip v-if="deniedUser" :user="deniedUser" />
    <ErrorNotice v-if="hasSignOutFailed" :error="describeFailure({ kind: 'failure', code: 'unreachable' })" />
    <CardActions>
      <RouterLink class="button primary" to="/apps">{{ t('launcher.goToApps') }}</RouterLink>
      <button v-if="deniedUser" type="button" class="button quiet" @click="switchAccount">
        {{ t('launcher.switchAccount') }}
      </button>
    </CardActions>
  </CardLayout>
</template>
