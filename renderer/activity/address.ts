// The log's filters and its open call live in the address, as `#/activity/calls/outcome=failed&call=ID`.
import { hrefOf } from '#renderer/core/route.ts'
import type { ActivityFilter } from '#shared/activity.ts'

/** What the Calls tab shows: today's calls, unless it says otherwise. */
export type CallsView = Partial<Omit<ActivityFilter, 'workspace'>> & { call?: string }

/** A token of null, which is the calls made without one, is written as an empty value. */
export function callsHref(view: CallsView = {}): string {
  const entries = Object.entries(view).filter(([, value]) => value !== undefined)
  const query = new URLSearchParams(entries.map(([name, value]) => [name, String(value ?? '')]))
  return hrefOf('activity', 'calls', ...(query.size > 0 ? [query.toString()] : []))
}
