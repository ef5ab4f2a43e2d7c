<script setup lang="ts">
import { computed, ref } from 'vue'
import { useRouter } from 'vue-router'
import AppDialog from '@/app/components/AppDialog.vue'
import AppForm from '@/app/components/AppForm.vue'
import CopyButton from '@/app/components/CopyButton.vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import TextField from '@/app/components/TextField.vue'
import { t } from '@/app/i18n/index.ts'
import SelectField from '@/app/portal/admin/SelectField.vue'
import { useApiAction } from '@/app/portal/api/useApi.ts'
import CardActions from '@/app/portal/components/CardActions.vue'
import { MAX_ACCESS_TOKEN_NAME_LENGTH, type AccountOverview } from '@/shared/portal/account.ts'

const LIFETIMES_DAYS = [7, 30, 90, 365]
const DEFAULT_LIFETIME_DAYS = 30

const { accessTokens, reload } = defineProps<{
  accessTokens: NonNullable<AccountOverview['accessTokens']>
  reload: () => Promise<boolean>
}>()
defineEmits<{ close: [] }>()

const stepUpRoute = { path: '/step-up', query: { next: useRouter().resolve('/account').href } }
const { run, failure, error } = useApiAction({ reload })
const { maxLifetimeDays } = accessTokens

const appUrl = ref(accessTokens.apps[0]?.url ?? '')
// The API takes whole days, and clamps them to `maxLifetimeDays`, which may be a fraction.
const lifetimeDays = ref(String(Math.min(DEFAULT_LIFETIME_DAYS, Math.ceil(maxLifetimeDays))))
const token = ref<string>()

const appOptions = computed(() => Object.fromEntries(accessTokens.apps.map(({ url, name }) => [url, name])))
const lifetimeOptions = computed(() =>
  Object.fromEntries(
    LIFETIMES_DAYS.map((days) => Math.min(days, maxLifetimeDays)).map((days) => [
      Math.ceil(days),
      Number.isInteger(days)
        ? t('account.accessTokens.dayCount', days)
        : t('account.accessTokens.hourCount', Math.max(1, Math.round(days * 24))),
    ]),
  ),
)

const createToken = ({ name = '' }: Record<string, string>) =>
  run(async (request) => {
    const body = { name, appUrl: appUrl.value, lifetimeDays: Number(lifetimeDays.value) }
    token.value = (await request('POST /account/access-tokens', { body })).token
  })
</script>

<template>
  <!-- The token is shown only once, so Escape does not close this dialog. -->
  <AppDialog
    v-if="token"
    :title="t('account.accessTokens.createdTitle')"
    :lead="t('account.accessTokens.createdLead')"
    persistent
  >
    <div class="content">
      <code dir="ltr" translate="no">{{ token }}</code>
      <p class="hint">{{ t('account.accessTokens.usage', { app: appOptions[appUrl] }) }}</p>
      <CardActions>
        <CopyButton class="primary" :text="token" :label="t('account.accessTokens.copy')" />
        <button type="button" class="button quiet" @click="$emit('close')">
          {{ t('account.accessTokens.done') }}
        </button>
      </CardActions>
    </div>
  </AppDialog>
  <AppDialog v-else :title="t('account.accessTokens.createTitle')" @close="token || $emit('close')">
    <div v-if="failure?.code === 'second-factor-required'" class="content">
      <ErrorNotice :error="t('account.accessTokens.secondFactorRequired', { app: appOptions[appUrl] })" />
      <RouterLink class="button primary" :to="stepUpRoute">{{ t('account.accessTokens.stepUp') }}</RouterLink>
    </div>
    <AppForm v-else :submit="createToken" :submit-label="t('account.accessTokens.create')" :error>
      <TextField
        :label="t('account.accessTokens.name')"
        :hint="t('account.accessTokens.nameHint')"
        name="name"
        :maxlength="MAX_ACCESS_TOKEN_NAME_LENGTH"
        pattern=".*\S.*"
        autocomplete="off"
        required
      />
      <SelectField v-model="appUrl" :label="t('account.accessTokens.app')" :options="appOptions" />
      <SelectField
        v-model="lifetimeDays"
        :label="t('account.accessTokens.lifetime')"
        :options="lifetimeOptions"
      />
    </AppForm>
  </AppDialog>
</template>

<style scoped>
.content {
  display: grid;
  gap: 1rem;
}

code {
  padding: 0.875rem;
  border: 1px solid var(--line);
  border-radius: var(--radius);
  background: var(--wash);
  font-family: ui-monospace, monospace;
  font-size: 0.875rem;
  user-select: all;
  word-break: break-all;
}
</style>
