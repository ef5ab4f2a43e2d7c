// The entry `foyer-backdrop/vue`.
export { default as FoyerBackdrop } from './FoyerBackdrop.vue'
