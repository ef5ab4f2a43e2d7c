<script setup lang="ts">
import { useTemplateRef } from 'vue'
import { useBackdrop } from '@/app/backdrop/useBackdrop.ts'
import LandingHero from '@/app/components/LandingHero.vue'
import { usePageTitle } from '@/app/composables/usePageTitle.ts'
import { config } from '@/app/config.ts'

const hero = useTemplateRef('hero')
const { showsLogo, isLight } = useBackdrop(config.backdrop.landing, { card: () => hero.value?.callToAction })
usePageTitle()
</script>

<template>
  <LandingHero ref="hero" :show-name="!showsLogo" :light-backdrop="isLight" />
</template>
