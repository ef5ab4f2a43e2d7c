<script setup lang="ts">
import { onMounted, onScopeDispose, ref } from 'vue'
import { t } from '@/app/i18n/index.ts'
import PortalIcon from '@/app/portal/components/PortalIcon.vue'
import type { Outcome } from '@/shared/sign-in.ts'

const { remember, preview } = defineProps<{
  /** The state of "Keep me signed in". */
  remember: boolean
  /** Renders the button without starting an autofill request. */
  preview?: boolean
}>()
const emit = defineEmits<{ outcome: [outcome: Outcome] }>()

const isPrompting = ref(false)
let controller: AbortController | undefined

/** A page can have one WebAuthn request at a time, so each call aborts the previous one. */
async function requestPasskey({ autofill }: { autofill: boolean }) {
  controller?.abort()
  const { signal } = (controller = new AbortController())
  const outcome = await import('./passkey.ts').then(
    ({ signInWithPasskey }) => signInWithPasskey({ autofill, signal, shouldRemember: () => remember }),
    (): Outcome | undefined => (autofill ? undefined : { kind: 'failure', code: 'unreachable' }),
  )
  if (outcome) emit('outcome', outcome)
  // Not after a failed autofill: an authenticator that responds without user interaction would loop.
  if (outcome?.kind === 'failure' && !autofill && !signal.aborted) void requestPasskey({ autofill: true })
}

async function openPrompt() {
  if (isPrompting.value) return
  isPrompting.value = true
  try {
    await requestPasskey({ autofill: false })
  } finally {
    isPrompting.value = false
  }
}

onMounted(() => {
  if (!preview) void requestPasskey({ autofill: true })
})
onScopeDispose(() => controller?.abort())
</script>

<template>
  <button type="button" class="button quiet" :aria-disabled="isPrompting" @click="openPrompt">
    <PortalIcon name="key" />{{ t('portal.usePasskey') }}
  </button>
</template>
