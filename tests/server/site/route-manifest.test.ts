import { expect, test } from 'vitest'
import { findRoutePatterns } from '../../../src/server/site/route-manifest.ts'
import { createTestDirectory } from '../support/harness.ts'

const findPatterns = (routes) =>
  findRoutePatterns(createTestDirectory({ 'router.ts': `export const routes: Route[] = [${routes}]` }))

test("finds a fork's routes, with parameters, children and aliases", () => {
  const patterns = findPatterns(`
    { path: '/orders/:id(\\\\d+)', component: () => import('./OrderPage.vue'), alias: ['/o/:id'] },
    { path: '/reports', component: Layout, children: [{ path: '', component: A }, { path: 'sales', component: B }] },
    { path: '/old', redirect: () => ({ path: '/not-a-route', query: {} }) },
    { path: '/:unknown(.*)', component: NotFound }`)
  const isRoute = (path) => patterns.some((source) => new RegExp(source).test(path))
  const routePaths = ['/orders/7', '/o/7', '/reports', '/reports/sales/', '/old']
  expect([...routePaths, '/orders/x', '/orders', '/sales', '/not-a-route'].filter(isRoute)).toEqual(
    routePaths,
  )
})

test.each(['{ path: ORDERS_PATH, component: A }', "{ path: 'child-of-another-module', component: A }"])(
  'returns no patterns if the path of a route is unknown: %s',
  (route) => expect(findPatterns(route)).toBeUndefined(),
)
