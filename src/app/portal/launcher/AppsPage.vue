<script setup lang="ts">
import { t } from '@/app/i18n/index.ts'
import PortalPage from '@/app/pages/PortalPage.vue'
import { useSessionStore } from '@/app/stores/session.ts'
import AppLauncher from './AppLauncher.vue'

// Not reactive, so that the page keeps its content between sign-out and navigation.
const { name = '', email, username, admin } = useSessionStore().user ?? {}
</script>

<template>
  <PortalPage
    :title="t('launcher.greeting', { name })"
    :lead="t('launcher.signedInAs', { account: email ?? username ?? name })"
  >
    <AppLauncher :admin />
  </PortalPage>
</template>
