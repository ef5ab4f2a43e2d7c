<script setup lang="ts">
import { computed, ref, shallowRef } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import AppForm from '@/app/components/AppForm.vue'
import AppIcon from '@/app/components/AppIcon.vue'
import TextField from '@/app/components/TextField.vue'
import { useHeadingFocus } from '@/app/composables/focus.ts'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import UserChip from '@/app/portal/launcher/UserChip.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import type { DeviceRequest } from '@/shared/portal/oidc.ts'
import DeviceSummary from './DeviceSummary.vue'

/** Leaves room for the spaces around a pasted code. */
const MAX_USER_CODE_LENGTH = 20

const router = useRouter()
const { user } = useSessionStore()
const { user_code: linkedCode } = useRoute().query
const { run, failure, error: apiError } = useApiAction()

const userCode = ref(typeof linkedCode === 'string' ? linkedCode.slice(0, MAX_USER_CODE_LENGTH) : '')
const deviceRequest = shallowRef<DeviceRequest>()
const decision = ref<'approve' | 'deny'>()

const stage = computed(() => decision.value ?? deviceRequest.value?.access ?? 'code')
const error = computed(() =>
  failure.value?.code === 'not-found' ? t('oidc.device.invalidCode') : apiError.value,
)
const heading = computed(() => {
  const app = deviceRequest.value?.appName
  const headings = {
    code: [t('oidc.device.title'), t('oidc.device.lead')],
    allowed: [t('oidc.device.consentTitle', { app }), t('oidc.device.consentLead')],
    forbidden: [t('launcher.notPermitted'), t('launcher.accessDenied', { app })],
    'second-factor': [t('oidc.device.title'), t('oidc.device.secondFactorLead', { app })],
    approve: [t('oidc.device.approvedTitle'), t('oidc.device.approvedLead', { app })],
    deny: [t('oidc.device.deniedTitle'), t('oidc.device.deniedLead', { app })],
  } as const
  const [title, lead] = headings[stage.value]
  return { title, lead }
})
const stepUpRoute = computed(() => {
  const { href } = router.resolve({ path: '/device', query: { user_code: userCode.value } })
  return { path: '/step-up', query: { next: href } }
})

const loadDeviceRequest = () =>
  run(async (request) => {
    deviceRequest.value = await request('POST /oidc/device/lookup', { body: { userCode: userCode.value } })
  })

async function submitDecision(action: 'approve' | 'deny') {
  const body = { userCode: userCode.value }
  if (await run((request) => request(`POST /oidc/device/${action}`, { body }))) decision.value = action
  // The code expired while the page was open.
  else if (failure.value?.code === 'not-found') deviceRequest.value = undefined
}

useHeadingFocus(() => stage.value)
// A link with a code skips the typing, but never the consent.
if (userCode.value) void loadDeviceRequest()
</script>

<template>
  <CardLayout v-bind="heading">
    <AppForm
      v-if="!deviceRequest"
      :submit="loadDeviceRequest"
      :submit-label="t('oidc.device.continue')"
      :error
    >
      <TextField
        v-model="userCode"
        class="user-code-input"
        :label="t('oidc.device.code')"
        :maxlength="MAX_USER_CODE_LENGTH"
        placeholder="XXXX-XXXX"
        dir="ltr"
        autocomplete="off"
        autocapitalize="characters"
        spellcheck="false"
        required
        data-focus
      />
    </AppForm>
    <template v-else-if="stage === 'allowed'">
      <DeviceSummary :request="deviceRequest" :account="user?.email ?? user?.username ?? ''" />
      <p class="notice warning"><AppIcon name="alert" />{{ t('oidc.device.warning') }}</p>
      <CardActions>
        <AppForm :submit="() => submitDecision('approve')" :submit-label="t('oidc.device.approve')" :error />
        <button type="button" class="button quiet" @click="submitDecision('deny')">
          {{ t('oidc.device.deny') }}
        </button>
      </CardActions>
    </template>
    <RouterLink v-else-if="stage === 'second-factor'" class="button primary" :to="stepUpRoute">
      {{ t('oidc.device.continue') }}
    </RouterLink>
    <template v-else>
      <UserChip v-if="user && stage !== 'deny'" :user />
      <RouterLink class="button quiet" to="/apps">{{ t('launcher.goToApps') }}</RouterLink>
    </template>
  </CardLayout>
</template>

<style scoped>
:deep(.user-code-input) {
  min-height: 3.5rem;
  font:
    600 1.5rem ui-monospace,
    monospace;
  letter-spacing: 0.12em;
  text-align: center;
  text-transform: uppercase;
}

.warning {
  color: var(--warning);
}
</style>
