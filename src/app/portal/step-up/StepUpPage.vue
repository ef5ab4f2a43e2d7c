<script setup lang="ts">
import { computed, onScopeDispose, shallowRef, watch } from 'vue'
import { useRouter } from 'vue-router'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import ConfirmIdentityDialog from '@/app/portal/api/ConfirmIdentityDialog.vue'
import { pendingReauthentication } from '@/app/portal/api/reauthentication.ts'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import RetryNotice from '@/app/portal/components/RetryNotice.vue'
import PasskeyButton from '@/app/portal/sign-in/PasskeyButton.vue'
import { fetchDestination, restoreFragment } from '@/app/portal/sign-in/useDestination.ts'
import { describeFailure } from '@/app/sign-in/describe-failure.ts'
import { getPathAfterSignIn } from '@/app/sign-in/login-route.ts'
import { useSessionStore } from '@/app/stores/session.ts'
import { getReturnUrl } from '@/shared/return-url.ts'
import type { Failure, Outcome } from '@/shared/sign-in.ts'
import TotpEnrollmentFlow from './TotpEnrollmentFlow.vue'

const router = useRouter()
const session = useSessionStore()
// An app's URL, or a page of the portal whose action needs a second factor.
const next = getReturnUrl(location.search)
const query = next ? { next } : {}
const signInRoute = { path: '/login', query: { ...query, reauthenticate: 1 }, hash: location.hash }

const { data, error, reload } = useApiQuery(async (request) => {
  const [overview, destination] = await Promise.all([request('GET /account'), fetchDestination(next)])
  return { ...overview, destination }
})
const passkeyFailure = shallowRef<Failure>()

const isStepUpDue = computed(
  () => data.value && (data.value.destination?.access ?? 'second-factor') === 'second-factor',
)
const canEnroll = computed(() => data.value?.secondFactor?.enabled === false)
const hasPasskey = computed(() => Boolean(data.value?.passkeys?.length))

const lead = computed(() => {
  if (!isStepUpDue.value) return undefined
  const app = data.value?.destination?.name
  return app ? t('stepUp.lead', { app }) : t('stepUp.genericLead')
})
const hint = computed(() => {
  const managedBy = data.value?.managedBy
  return managedBy?.kind === 'provider'
    ? t('stepUp.providerHint', { provider: managedBy.name })
    : t('stepUp.signInHint')
})

function continueToNextUrl() {
  const url = data.value?.destination?.url
  if (url) location.replace(restoreFragment(url))
  else void router.replace(getPathAfterSignIn(router, next))
}

function handlePasskeyOutcome(outcome: Outcome) {
  passkeyFailure.value = outcome.kind === 'failure' ? outcome : undefined
  session.applyOutcome(outcome)
  if (outcome.kind === 'signed-in') continueToNextUrl()
}

watch(
  () => data.value?.destination?.access,
  (access) => {
    if (access === 'allowed') continueToNextUrl()
    if (access === 'forbidden') void router.replace({ path: '/not-permitted', query, hash: location.hash })
  },
)
onScopeDispose(() => pendingReauthentication.value?.finish(false))
</script>

<!-- Adds a second factor to a session that has none, for an app with `secondFactor`. -->
<template>
  <CardLayout :title="t('stepUp.title')" :lead :backdrop="data?.destination?.backdrop">
    <RetryNotice v-if="error" :error @retry="reload" />
    <ErrorNotice :error="passkeyFailure && describeFailure(passkeyFailure)" />
    <template v-if="isStepUpDue">
      <TotpEnrollmentFlow v-if="canEnroll" @enrolled="continueToNextUrl" @outdated="reload">
        <PasskeyButton v-if="hasPasskey" :remember="false" preview @outcome="handlePasskeyOutcome" />
        <RouterLink class="button quiet" to="/apps">{{ t('launcher.goToApps') }}</RouterLink>
      </TotpEnrollmentFlow>
      <template v-else>
        <p class="notice">{{ hint }}</p>
        <CardActions>
          <RouterLink class="button primary" :to="signInRoute">{{ t('launcher.signInAgain') }}</RouterLink>
          <RouterLink class="button quiet" to="/apps">{{ t('launcher.goToApps') }}</RouterLink>
        </CardActions>
      </template>
    </template>
    <ConfirmIdentityDialog
      v-if="pendingReauthentication"
      @confirmed="pendingReauthentication?.finish(true)"
      @close="pendingReauthentication?.finish(false)"
    />
  </CardLayout>
</template>
