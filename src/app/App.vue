<script setup lang="ts">
import { onMounted, watchEffect } from 'vue'
import { useRoute } from 'vue-router'
import { focusPage, useHeadingFocus } from './composables/focus.ts'
import { locale } from './i18n/index.ts'
import BackdropLayout from './layouts/BackdropLayout.vue'
import { pageError } from './load-errors.ts'
import ErrorPage from './pages/ErrorPage.vue'
import { useSessionGuard } from './sign-in/useSessionGuard.ts'

const route = useRoute()
const { pageKey } = useSessionGuard()

watchEffect(() => (document.documentElement.lang = locale.value))

// Focusing forces a layout, so the first call waits for the frame that needs one anyway.
onMounted(() => requestAnimationFrame(() => document.activeElement === document.body && focusPage()))
useHeadingFocus(() => pageError.value ?? route.path)
</script>

<template>
  <RouterView v-if="route.meta.bare && !pageError" :key="pageKey" />
  <BackdropLayout v-else>
    <ErrorPage v-if="pageError" v-bind="pageError" />
    <RouterView v-else :key="pageKey" />
  </BackdropLayout>
</template>
