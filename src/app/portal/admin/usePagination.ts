import { useTimeoutFn } from '@vueuse/core'
import { computed, reactive, watch } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { toQueryString, type ApiClient } from '@/app/portal/api/client.ts'
import { useApiQuery } from '@/app/portal/api/useApi.ts'
import type { Page } from '@/shared/portal/admin.ts'

/** Long enough that typing a word sends one request. */
const FILTER_DEBOUNCE_MS = 150

/**
 * Loads a list whose filter and page are in the URL's query, so that a reload, a link and Back restore them.
 * A change of the filter returns to the first page, and a page that has become empty to the one before it.
 *
 * @param filterNames The query parameters that select the items. An absent one is the empty string.
 * @param loadPage Requests the page for `filter` that follows the cursor `after`.
 * @returns The page, and `filter` for `v-model`, whose changes reach the URL after a debounce.
 */
export function usePagination<Name extends string, LoadedPage extends Page<unknown>>(
  filterNames: readonly Name[],
  loadPage: (request: ApiClient, filter: Record<Name, string>, after?: string) => Promise<LoadedPage>,
) {
  type Filter = Record<Name, string>
  const route = useRoute()
  const router = useRouter()

  const readParameter = (name: string) => String(route.query[name] ?? '')
  const readFilter = () =>
    Object.fromEntries(filterNames.map((name) => [name, readParameter(name)])) as Filter
  const readPageIndex = () => (route.query.after ? Math.max(Number(route.query.page) - 1 || 1, 1) : 0)
  /** The cursors up to the current page. They would overflow the URL, so the history entry holds them. */
  const readCursors = (): string[] => history.state?.cursors ?? [readParameter('after')].filter(Boolean)

  const filter = reactive(readFilter()) as Filter
  /** The serialized filter of the last navigation that this function started. */
  let submittedFilter = toQueryString(filter)

  const { data, error, reload } = useApiQuery(
    async (request) => {
      const location = { filter: readFilter(), pageIndex: readPageIndex() }
      const page = await loadPage(request, location.filter, readParameter('after') || undefined)
      return { ...location, page }
    },
    { watchSource: () => toQueryString({ ...readFilter(), after: readParameter('after') }) },
  )

  function openPage(cursors: string[], pageIndex: number, replace: boolean) {
    submittedFilter = toQueryString(filter)
    const pageQuery = { after: cursors.at(-1), page: cursors.length && pageIndex + 1 }
    const entries = Object.entries({ ...route.query, ...filter, ...pageQuery }).filter(([, value]) => value)
    const location = { query: Object.fromEntries(entries), state: { cursors }, replace }
    // handleLoadErrors shows a failed navigation.
    return router.push(location).catch(() => {})
  }

  function submitFilter() {
    if (toQueryString(filter) === submittedFilter) return
    // Refining a search replaces the history entry, so that Back does not undo one keystroke at a time.
    const { search } = filter as Partial<Record<string, string>>
    void openPage([], 0, Boolean(route.query.search) && search !== route.query.search)
  }

  const { start: startDebounce } = useTimeoutFn(submitFilter, FILTER_DEBOUNCE_MS, { immediate: false })
  watch(filter, () => startDebounce())

  // Only Back or a link overwrites the fields: after `openPage`, they may already hold newer input.
  watch(
    () => toQueryString(readFilter()),
    (urlFilter) => {
      if (urlFilter !== submittedFilter) Object.assign(filter, readFilter())
      submittedFilter = urlFilter
    },
  )

  const loadPreviousPage = (replace = false) =>
    openPage(readCursors().slice(0, -1), readPageIndex() - 1, replace)

  function loadNextPage() {
    const { page, pageIndex = 0 } = data.value ?? {}
    if (page?.next && pageIndex === readPageIndex())
      void openPage([...readCursors(), page.next], pageIndex + 1, false)
  }

  const isPastLastPage = computed(() => Boolean(data.value?.pageIndex && !data.value.page.items.length))
  watch(data, () => isPastLastPage.value && loadPreviousPage(true))

  return reactive({
    filter: computed(() => filter),
    /** The filter of the items on display. */
    appliedFilter: computed(() => data.value?.filter),
    /** Undefined until a page has loaded. */
    page: computed(() => (isPastLastPage.value ? undefined : data.value?.page)),
    pageIndex: computed(() => data.value?.pageIndex ?? 0),
    error,
    reload,
    loadNextPage,
    loadPreviousPage: () => void loadPreviousPage(),
  })
}

export type UsePaginationReturn = ReturnType<typeof usePagination<never, Page<unknown>>>
