// The log's filters and its open call live in the address, as `#/activity/calls/outcome=failed&call=ID`.
import { z } from 'zod'
import { hrefOf } from '#renderer/core/route.ts'
import { type ActivityFilter, filterSchema } from '#shared/activity.ts'
import { ERROR_CODES } from '#shared/error-codes.ts'

const HOUR_MS = 3_600_000

export const PERIODS = {
  today: 'today',
  hour: HOUR_MS,
  day: 24 * HOUR_MS,
  week: 168 * HOUR_MS,
  month: 720 * HOUR_MS,
  quarter: 2160 * HOUR_MS,
  year: 8760 * HOUR_MS,
} as const

/** What the Calls tab shows: today's calls, unless it says otherwise. */
export type CallsView = Partial<Omit<ActivityFilter, 'workspace'>> & { call?: string }

/** Changes some filters, and keeps the others. */
export type OnFilter = (change: CallsView) => void

/** A token or route of null, which is the calls made without one, is written as an empty value. */
export function callsHref(view: CallsView = {}): string {
  const entries = Object.entries(view).filter(([, value]) => value !== undefined)
  const query = new URLSearchParams(entries.map(([name, value]) => [name, String(value ?? '')]))
  return hrefOf('activity', 'calls', ...(query.size > 0 ? [query.toString()] : []))
}

const name = z.string().min(1).max(1000)
const nameOrNone = name.or(z.literal('').transform(() => null))
const digits = z
  .string()
  .regex(/^\d{1,15}$/)
  .transform(Number)

const FIELDS = {
  // The shortest period on offer that holds the one asked for.
  period_ms: digits.transform((ms) => Object.values(PERIODS).find((each) => Number(each) >= ms) ?? PERIODS.year),
  from: digits,
  to: digits,
  outcome: filterSchema.shape.outcome,
  error_code: z.enum(Object.keys(ERROR_CODES)),
  model: name,
  provider: name,
  route: nameOrNone,
  token: nameOrNone,
  purpose: filterSchema.shape.purpose,
  api_protocol: name,
  unanswered: z.literal('true').transform(() => true),
  call: z.string().min(1).max(64),
} satisfies Record<keyof CallsView, z.ZodType>

/** Reads the last part of a `callsHref`. Anybody can type an address, so whatever makes no sense is left out. */
export function viewOf(query = ''): CallsView {
  const given = new URLSearchParams(query)
  const { from, to, ...view }: CallsView = Object.fromEntries(
    Object.entries(FIELDS).flatMap(([field, schema]) => {
      const { success, data } = schema.safeParse(given.get(field))
      return success ? [[field, data]] : []
    }),
  )
  return (from ?? 0) < (to ?? Infinity) ? { ...view, from, to } : view
}
