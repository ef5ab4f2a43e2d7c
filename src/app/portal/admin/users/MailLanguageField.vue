<script setup lang="ts">
import { ref } from 'vue'
import { config } from '@/app/config.ts'
import { getLocaleName, locale, locales, t } from '@/app/i18n/index.ts'
import SelectField from '@/app/portal/admin/SelectField.vue'

const selectedLocale = ref<string>(locale.value)
const options = Object.fromEntries(locales.map((tag) => [tag, getLocaleName(tag)]))
</script>

<!-- Adds the `language` field to a form, if the portal can send mail. -->
<template>
  <SelectField
    v-if="config.signIn?.reset"
    v-model="selectedLocale"
    name="language"
    :label="t('users.mailLanguage')"
    :options
  />
</template>
