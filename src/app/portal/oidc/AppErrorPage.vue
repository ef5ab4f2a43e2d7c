<script setup lang="ts">
import { useRoute } from 'vue-router'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import CardLayout from '@/app/layouts/CardLayout.vue'
import { toMessageKey } from '@/app/portal/format.ts'
import type { OidcErrorReason } from '@/shared/portal/oidc.ts'

/** Maps each reason to the message key of its advice. `cookies-blocked` comes from the gate. */
const ADVICE_KEYS: Record<OidcErrorReason | 'cookies-blocked', string> = {
  'unknown-client': 'contactAdmin',
  'redirect-uri': 'contactAdmin',
  'invalid-request': 'contactAdmin',
  'server-error': 'retry',
  'cookies-blocked': 'allowCookies',
}

// The page shows no text from its URL, which any site can link to.
const { query } = useRoute()
const [reason, adviceKey] = Object.entries(ADVICE_KEYS).find(([name]) => name === query.reason) ?? [
  'invalid-request',
  ADVICE_KEYS['invalid-request'],
]
</script>

<!-- Shows an error of the OIDC provider or the gate that cannot be returned to the app. -->
<template>
  <CardLayout :title="t('oidc.error.title')" :lead="t(`oidc.error.advice.${adviceKey}`)">
    <ErrorNotice :error="t(`oidc.error.reasons.${toMessageKey(reason)}`)" />
    <RouterLink class="button primary" to="/apps">{{ t('launcher.goToApps') }}</RouterLink>
  </CardLayout>
</template>
