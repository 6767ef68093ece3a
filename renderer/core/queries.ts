// What the window reads. A key begins with the topic whose event makes it stale. The workspace comes second, so
// that its queries can be dropped when the window leaves it.
import {
  keepPreviousData,
  MutationCache,
  QueryClient,
  type QueryFilters,
  skipToken,
  useQuery,
  type UseQueryResult,
  useSuspenseQuery,
} from '@tanstack/react-query'
import { useMemo } from 'react'
import { api } from '#renderer/transport.ts'
import type { Preset, ProtocolInfo } from '#shared/catalog.ts'
import type { About, QuickReply } from '#shared/contract.ts'
import type { RouteView } from '#shared/fleet.ts'
import type { JobView } from '#shared/jobs.ts'
import type { ModelPreview, ModelView, NewModel } from '#shared/models.ts'
import { allPages } from '#shared/pages.ts'
import type { ProviderAccount, ProviderView } from '#shared/providers.ts'
import type { Settings } from '#shared/settings.ts'
import type { VerificationRun } from '#shared/verification.ts'
import { errorInfoOf, isStoreRefusal } from './error-info.ts'
import { useWorkspace } from './workspace.ts'

/** An endpoint's list and a backup's outline are not in the store, and are asked for only on the user's behalf. */
export const FROM_STORE: QueryFilters = {
  predicate: ({ queryKey: [topic] }) => topic !== 'discover' && topic !== 'inspect',
}

const WORKSPACE_RETRIES = 2

/**
 * A query can find its workspace removed before the event that says so arrives. Retrying holds the error back while the
 * workspaces are read again, which moves the window to the default one.
 */
function retryIfWorkspaceIsGone(failures: number, error: Error): boolean {
  if (errorInfoOf(error)?.code !== 'WORKSPACE_NOT_FOUND' || failures >= WORKSPACE_RETRIES) return false
  void queryClient.invalidateQueries({ queryKey: ['workspaces'] })
  return true
}

// The core is on this machine, so being offline pauses nothing; and its events, not age, make data stale.
export const queryClient: QueryClient = new QueryClient({
  // No event reports a damaged store, so a failed write makes the queries find out and show the banner.
  mutationCache: new MutationCache({
    onError(error) {
      if (isStoreRefusal(error)) void queryClient.invalidateQueries(FROM_STORE)
    },
  }),
  defaultOptions: {
    queries: { networkMode: 'always', staleTime: Infinity, retry: retryIfWorkspaceIsGone },
    mutations: { networkMode: 'always', gcTime: 0 },
  },
})

export interface Read<Data> {
  queryKey: string[]
  queryFn: () => Promise<Data>
}

/** The reads that are also made before the window is first drawn. */
export const QUERIES = {
  settings: { queryKey: ['settings'], queryFn: (): Promise<Settings> => api.settings.get() },
  protocols: { queryKey: ['protocols'], queryFn: (): Promise<ProtocolInfo[]> => api.protocols() },
  presets: { queryKey: ['presets'], queryFn: (): Promise<OfferedPreset[]> => api.presets() },
  models: (workspace: string): Read<ModelView[]> => ({
    queryKey: ['models', workspace],
    queryFn: () => allPages(api.models.list, workspace),
  }),
  providers: (workspace: string): Read<ProviderAccount[]> => ({
    queryKey: ['keys', workspace],
    queryFn: () => allPages(api.providers.list, workspace),
  }),
  routes: (workspace: string): Read<RouteView[]> => ({
    queryKey: ['models', workspace, 'routes'],
    queryFn: () => api.routes.list({ workspace }),
  }),
  jobs: (workspace: string): Read<JobView[]> => ({
    queryKey: ['jobs', workspace],
    queryFn: () => api.jobs.list({ workspace }),
  }),
  runs: (workspace: string): Read<VerificationRun[]> => ({
    queryKey: ['verification', workspace],
    queryFn: () => api.verification.runs({ workspace }),
  }),
}

export function useSettings(): Settings {
  return useSuspenseQuery(QUERIES.settings).data
}

/** Read afresh on every visit, since a keychain locks without an event. */
export function useAbout(): UseQueryResult<About> {
  return useQuery({ queryKey: ['about'], queryFn: () => api.about(), staleTime: 0 })
}

export function useProtocols(): ProtocolInfo[] {
  return useSuspenseQuery(QUERIES.protocols).data
}

export type OfferedPreset = Preset & { key_variable_is_set: boolean }

export function usePresets(): OfferedPreset[] {
  return useSuspenseQuery(QUERIES.presets).data
}

export function usePreview(draft: Partial<NewModel>, id?: string): ModelPreview | undefined {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['preview', workspace, id, draft],
    queryFn: () => api.models.preview({ workspace, id, draft }),
    placeholderData: keepPreviousData,
    // The draft holds the key, which must not outlive the form.
    gcTime: 0,
  }).data
}

/** The ids that an endpoint lists. Without a draft, nothing is asked. */
export function useListedIds(draft: Partial<NewModel> | undefined, id?: string): UseQueryResult<string[]> {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['discover', workspace, id, draft],
    queryFn: draft
      ? async ({ signal }) => (await api.models.discover({ workspace, id, draft }, { signal })).map((model) => model.id)
      : skipToken,
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  })
}

export function useProtocolLabel(): (id: string) => string {
  const protocols = useProtocols()
  return (id) => protocols.find((protocol) => protocol.id === id)?.label ?? id
}

export function useModels(): ModelView[] {
  const workspace = useWorkspace()
  return useSuspenseQuery(QUERIES.models(workspace)).data
}

function withSaved<Item extends { id: string }>(items: Item[], saved: Item): Item[] {
  const index = items.findIndex(({ id }) => id === saved.id)
  return index < 0 ? [...items, saved] : items.with(index, saved)
}

/** Shows a model that was just saved without waiting for its event. */
export function rememberModel(workspace: string, saved: ModelView): void {
  queryClient.setQueryData<ModelView[]>(['models', workspace], (models = []) => withSaved(models, saved))
}

const COOLDOWN_POLL_MS = 1000

/** Each provider with its models. It is refetched on both the `keys` and the `models` topic. */
export function useProviders(): ProviderView[] {
  const workspace = useWorkspace()
  const models = useModels()
  const { data: accounts } = useSuspenseQuery({
    ...QUERIES.providers(workspace),
    // A cooldown ends without an event.
    refetchInterval: ({ state }) =>
      state.data?.some(({ key_states }) => key_states.some(({ until }) => until)) ? COOLDOWN_POLL_MS : false,
  })
  return useMemo(() => {
    const byProvider = Map.groupBy(models, ({ provider_id }) => provider_id)
    return accounts.map((account) => ({ ...account, models: byProvider.get(account.id) ?? [] }))
  }, [accounts, models])
}

/**
 * Keeps the models and providers fresh on pages that do not show them. An editor copies its values as it opens, and a
 * link can open one before a stale list has been refetched.
 */
export function useCurrentLists(): void {
  const workspace = useWorkspace()
  useQuery({ ...QUERIES.models(workspace), notifyOnChangeProps: [] })
  useQuery({ ...QUERIES.providers(workspace), notifyOnChangeProps: [] })
}

/** Shows a provider that was just saved without waiting for its event. */
export function rememberProvider(workspace: string, saved: ProviderAccount): void {
  queryClient.setQueryData<ProviderAccount[]>(
    ['keys', workspace],
    (providers) => providers && withSaved(providers, saved),
  )
}

const byModel = (runs: VerificationRun[]): Map<string, VerificationRun> =>
  new Map(runs.map((run) => [run.model_id, run]))

/** The name, for as long as it is the default model's. */
export function useIfStillDefault(name: string | null | undefined): string | undefined {
  return useModels().find((model) => model.is_default && model.name === name)?.name
}

export function useRuns(): Map<string, VerificationRun> {
  const workspace = useWorkspace()
  return useSuspenseQuery({ ...QUERIES.runs(workspace), select: byModel }).data
}

export function useReply(id: string): UseQueryResult<QuickReply | null> {
  const workspace = useWorkspace()
  return useQuery({ queryKey: ['replies', workspace, id], queryFn: () => api.replies.get({ workspace, id }) })
}
