<script setup lang="ts">
import AppIcon from './AppIcon.vue'

defineProps<{ error?: string }>()
</script>

<template>
  <p v-if="error" class="notice danger" role="alert"><AppIcon name="alert" />{{ error }}</p>
</template>
