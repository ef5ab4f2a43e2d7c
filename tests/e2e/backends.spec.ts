import { defineBackendContract } from '../support/backends/contract.ts'
import { startSiteWithMockApi, startSiteWithProvider } from '../support/backends/sites.ts'

defineBackendContract('http', () => startSiteWithMockApi('vben'))
defineBackendContract('oidc', () => startSiteWithProvider())
