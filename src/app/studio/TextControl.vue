<script setup lang="ts">
import { computed, ref, useId, watch } from 'vue'
import { locale, t } from '@/app/i18n/index.ts'
import { isWithinLimits, type TextSetting } from '@/backdrop/core/settings.ts'

const { descriptor } = defineProps<{ descriptor: TextSetting; label: string }>()
const model = defineModel<string>({ required: true })
const id = useId()

// Invalid text stays in the field, so that a long paste is not lost.
const inputText = ref(model.value)

const errorMessage = computed(() => {
  if (isWithinLimits(descriptor, inputText.value)) return descriptor.validate?.(inputText.value)
  const { format } = new Intl.NumberFormat(locale.value)
  const limits = { length: format(descriptor.maxLength), lines: format(descriptor.maxLines) }
  return descriptor.maxLines > 1 ? t('studio.textTooLong', limits) : t('studio.lineTooLong', limits)
})

watch(model, (text) => (inputText.value = text))
watch(inputText, (text) => {
  if (!errorMessage.value) model.value = text
})
</script>

<template>
  <label :for="id" class="full-width">{{ label }}</label>
  <textarea
    v-if="descriptor.maxLines > 1"
    :id
    v-model="inputText"
    class="input full-width"
    :aria-invalid="Boolean(errorMessage)"
  />
  <input v-else :id v-model="inputText" class="input full-width" :aria-invalid="Boolean(errorMessage)" />
  <p v-if="errorMessage" class="notice danger full-width" role="alert">{{ errorMessage }}</p>
</template>
