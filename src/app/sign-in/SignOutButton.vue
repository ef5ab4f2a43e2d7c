<script setup lang="ts">
import { ref } from 'vue'
import ErrorNotice from '@/app/components/ErrorNotice.vue'
import { t } from '@/app/i18n/index.ts'
import { useSessionStore } from '@/app/stores/session.ts'

const emit = defineEmits<{ signedOut: [] }>()
const session = useSessionStore()
const hasFailed = ref(false)

async function signOut() {
  hasFailed.value = false
  if (await session.signOut()) emit('signedOut')
  else hasFailed.value = true
}
</script>

<template>
  <button type="button" class="button quiet small" @click="signOut">{{ t('signIn.signOut') }}</button>
  <ErrorNotice v-if="hasFailed" :error="t('failure.unreachable')" />
</template>
