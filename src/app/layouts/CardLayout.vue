<script setup lang="ts">
import { useTemplateRef } from 'vue'
import type { BackdropConfig } from '@/shared/page-config.ts'
import { useBackdrop } from '@/app/backdrop/useBackdrop.ts'
import { config } from '@/app/config.ts'
import AppCard from '@/app/components/AppCard.vue'
import { usePageTitle } from '@/app/composables/usePageTitle.ts'

const { title, backdrop = config.backdrop.login } = defineProps<{
  title: string
  lead?: string
  /** Default: the sign-in page's backdrop. */
  backdrop?: BackdropConfig
}>()

const { sendSignal } = useBackdrop(() => backdrop, { card: useTemplateRef('card') })
usePageTitle(() => title)
defineExpose({ sendSignal })
</script>

<template>
  <AppCard ref="card" :title :lead><slot /></AppCard>
</template>
