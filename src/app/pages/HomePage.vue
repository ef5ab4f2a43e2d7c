<script setup lang="ts">
import { t } from '@/app/i18n/index.ts'
import { useSignedIn } from '@/app/sign-in/useSignedIn.ts'
import PortalPage from './PortalPage.vue'

// Not reactive, so that the text stays between sign-out and the navigation that follows.
const { name = '', email, username } = useSignedIn().user.value ?? {}
</script>

<!-- The page after sign-in. Your own app starts here. -->
<template>
  <PortalPage
    :title="t('pages.hello', { name })"
    :lead="t('pages.signedInAs', { account: email ?? username ?? name })"
  />
</template>
