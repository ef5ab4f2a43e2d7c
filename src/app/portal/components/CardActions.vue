<!-- The stacked, full-width buttons at the end of a card. -->
<template>
  <div class="card-actions"><slot /></div>
</template>

<style scoped>
.card-actions {
  display: grid;
  gap: 0.625rem;
}

.card-actions :deep(.small) {
  min-height: 2.75rem;
  font-size: inherit;
}
</style>
