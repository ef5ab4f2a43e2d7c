<script setup lang="ts">
import BackdropCanvas from '@/app/backdrop/BackdropCanvas.vue'
import BackdropControls from '@/app/backdrop/BackdropControls.vue'
import LanguageSwitch from '@/app/components/LanguageSwitch.vue'
</script>

<!-- The backdrop, a page over it, and the controls in its corner. The studio's preview scales one down. -->
<template>
  <BackdropCanvas />
  <div class="screen">
    <main class="page"><slot /></main>
    <footer>
      <BackdropControls />
      <LanguageSwitch />
    </footer>
  </div>
</template>

<style scoped>
.screen {
  position: relative;
  container: screen / inline-size;
  display: flex;
  flex-direction: column;
  gap: var(--edge);
  min-height: var(--screen-height, 100svh);
  padding: var(--edge) var(--edge) max(var(--edge), env(safe-area-inset-bottom));
}

.page {
  display: flex;
  flex: 1;
  flex-direction: column;
  /* Offsets the footer's height, so that a card is vertically centered. */
  padding-top: min(2.625rem + var(--edge), 0.06 * var(--screen-height, 100vh));
}

footer {
  display: flex;
  align-self: end;
  padding: 0.1875rem;
  border: 1px solid var(--plate-line);
  border-radius: 2rem;
  background: var(--plate);
  color: white;
}

footer > :deep(button),
footer :deep(select) {
  min-width: 2.25rem;
  height: 2.125rem;
  border-radius: 2rem;
  outline-color: white;
  outline-offset: -2px;
}

footer > :deep(button) {
  display: grid;
  place-items: center;
}

footer > :deep(button:hover),
footer :deep(select:hover) {
  background: var(--plate-line);
}
</style>
