import type { PageConfig } from '@/shared/page-config.ts'

/** The public part of foyer.yaml. It is validated and inlined in the page, so the form needs no request. */
export const config: PageConfig = JSON.parse(document.getElementById('config')?.textContent ?? '')
