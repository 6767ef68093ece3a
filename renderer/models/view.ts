// Which models the table shows, and in what order.
import { search } from '#renderer/core/search.ts'
import { FACT_ORDER } from '#shared/facts.ts'
import { decidesTrust, type ProbeId } from '#shared/verification.ts'
import type { ModelView } from '#shared/models.ts'

export const STATES = ['in_service', 'out_of_service', 'failed', 'unverified', 'legacy_trusted', 'needs_key'] as const

const IS_IN: Record<(typeof STATES)[number], (model: ModelView) => boolean> = {
  in_service: (model) => model.in_service,
  out_of_service: (model) => !model.in_service,
  failed: (model) => model.capabilities.some(({ id, success }) => !success && decidesTrust(id)),
  unverified: (model) => model.trust_status === 'unverified',
  legacy_trusted: (model) => model.trust_status === 'legacy_trusted',
  needs_key: (model) => model.key_status === 'missing',
}

/** An empty field lets everything through. */
export interface Filter {
  query: string
  protocol: string
  state: (typeof STATES)[number] | ''
  kind: string
}

export const NO_FILTER: Filter = { query: '', protocol: '', state: '', kind: '' }

export interface Sort {
  column: 'name' | 'endpoint' | 'status' | 'price' | 'window' | ProbeId
  direction: 'ascending' | 'descending'
}

export function filtered(models: ModelView[], { query, protocol, state, kind }: Filter): ModelView[] {
  const narrowed = models.filter(
    (model) =>
      (!protocol || model.api_protocol === protocol) &&
      (!kind || model.kind === kind) &&
      (!state || IS_IN[state](model)),
  )
  return search(narrowed, query, ({ name, model, provider, base_url }) => `${name} ${model} ${provider} ${base_url}`)
}

const TRUST_ORDER = ['verified', 'legacy_trusted', 'unverified']

function sortKey(model: ModelView, column: Sort['column']): string | number | undefined {
  if (column === 'name') return model.name
  if (column === 'endpoint') return `${model.api_protocol} ${model.base_url.split('//')[1]}`
  if (column === 'price' || column === 'window') return FACT_ORDER[column](model.facts)
  if (column === 'status') return TRUST_ORDER.indexOf(model.trust_status) + (model.in_service ? 0 : TRUST_ORDER.length)
  const outcomes = model.capabilities.filter(({ id }) => id === column)
  return outcomes.every(({ success }) => success) ? (outcomes[0]?.latency_ms ?? undefined) : undefined
}

const collator = new Intl.Collator(undefined, { numeric: true })

/** A probe's column sorts by latency, and the models that have not passed it come last either way, as do unknown facts. */
export function sorted(models: ModelView[], sort?: Sort): ModelView[] {
  if (!sort) return models
  const sign = sort.direction === 'ascending' ? 1 : -1
  return models
    .map((model) => ({ model, key: sortKey(model, sort.column) }))
    .toSorted(({ key: a }, { key: b }) => {
      if (a === undefined || b === undefined) return Number(a === undefined) - Number(b === undefined)
      return sign * (typeof a === 'number' && typeof b === 'number' ? a - b : collator.compare(`${a}`, `${b}`))
    })
    .map(({ model }) => model)
}

/** A provider's models that the filter lets through. */
export interface Group {
  provider_id: string
  name: string
  models: ModelView[]
  /** With those that the filter hides. */
  total: number
}

/** The order of a grouped table while no column is sorted. */
export function byProvider(models: ModelView[]): ModelView[] {
  return models.toSorted((a, b) => (a.provider === b.provider ? 0 : collator.compare(a.provider, b.provider)))
}

/** A group stands where its first model would, so a sorted column orders the providers too. */
export function grouped(shown: ModelView[], all: ModelView[]): Group[] {
  const totals = new Map<string, number>()
  for (const { provider_id } of all) totals.set(provider_id, (totals.get(provider_id) ?? 0) + 1)
  const groups = new Map<string, Group>()
  for (const model of shown) {
    const { provider_id, provider: name } = model
    const group = groups.get(provider_id)
    if (group) group.models.push(model)
    else groups.set(provider_id, { provider_id, name, models: [model], total: totals.get(provider_id) ?? 0 })
  }
  return [...groups.values()]
}

/** Ascending, descending, and then as stored again. */
export function nextSort(sort: Sort | undefined, column: Sort['column']): Sort | undefined {
  if (sort?.column !== column) return { column, direction: 'ascending' }
  return sort.direction === 'ascending' ? { column, direction: 'descending' } : undefined
}
