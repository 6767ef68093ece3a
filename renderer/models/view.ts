// Which models the table shows, and in what order.
import { search } from '#renderer/core/search.ts'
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
  column: 'name' | 'endpoint' | 'status' | ProbeId
  direction: 'ascending' | 'descending'
}

export function filtered(models: ModelView[], { query, protocol, state, kind }: Filter): ModelView[] {
  const narrowed = models.filter(
    (model) =>
      (!protocol || model.api_protocol === protocol) &&
      (!kind || model.kind === kind) &&
      (!state || IS_IN[state](model)),
  )
  return search(narrowed, query, ({ name, model, base_url }) => `${name} ${model} ${base_url}`)
}

const TRUST_ORDER = ['verified', 'legacy_trusted', 'unverified']

function sortKey(model: ModelView, column: Sort['column']): string | number | undefined {
  if (column === 'name') return model.name
  if (column === 'endpoint') return `${model.api_protocol} ${model.base_url.split('//')[1]}`
  if (column === 'status') return TRUST_ORDER.indexOf(model.trust_status) + (model.in_service ? 0 : TRUST_ORDER.length)
  const outcomes = model.capabilities.filter(({ id }) => id === column)
  return outcomes.every(({ success }) => success) ? (outcomes[0]?.latency_ms ?? undefined) : undefined
}

const collator = new Intl.Collator(undefined, { numeric: true })

/** A probe's column sorts by latency, and the models that have not passed it come last either way. */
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

/** Ascending, descending, and then as stored again. */
export function nextSort(sort: Sort | undefined, column: Sort['column']): Sort | undefined {
  if (sort?.column !== column) return { column, direction: 'ascending' }
  return sort.direction === 'ascending' ? { column, direction: 'descending' } : undefined
}
