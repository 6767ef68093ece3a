// LiteLLM's fallbacks: the groups that are tried, in order, once all of a group's own entries have failed.
import { isObject, type JsonObject } from '#shared/json.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { fault, labelOf, leftOut } from '../contents.ts'

const ANY_GROUP = '*'
/** LiteLLM's own limit on following the fallbacks of a fallback. */
const MAX_DEPTH = 5
/** A route cannot tell one kind of failure from another, and has one name. */
const NOT_CARRIED = /^(?:context_window|content_policy)_fallbacks$|^model_group_alias$/

export interface Routing {
  /** At most `limit` groups, without `group` itself. */
  fallbacksOf(group: string, limit: number): string[]
  skipped: LeftOut[]
}

/** `settings` are the router's, over LiteLLM's general ones. */
export function readRouting(settings: JsonObject, groups: ReadonlySet<string>): Routing {
  const skipped = Object.keys(settings)
    .filter((name) => NOT_CARRIED.test(name))
    .map((name) => leftOut(name, fault(name, 'routing_not_read')))
  const chains = new Map<string, string[]>()

  function addChain(field: string, group: string, targets: unknown): void {
    if (!Array.isArray(targets)) return void skipped.push(leftOut(labelOf(group), fault(field, 'list_expected')))
    const names = targets.map((target: unknown) => (isObject(target) ? target.model : target))
    const isKnown = (name: unknown): name is string => typeof name === 'string' && groups.has(name)
    for (const name of [...(group === ANY_GROUP ? [] : [group]), ...names].filter((one) => !isKnown(one)))
      skipped.push(leftOut(labelOf(name), fault(field, 'fallback_unknown')))
    // For a named group the first chain counts, and for `*` the last.
    if (group === ANY_GROUP || !chains.has(group)) chains.set(group, names.filter(isKnown))
  }

  const fallbacks = settings.fallbacks ?? []
  if (!Array.isArray(fallbacks)) skipped.push(leftOut('fallbacks', fault('fallbacks', 'list_expected')))
  else
    for (const entry of fallbacks) {
      if (!isObject(entry)) skipped.push(leftOut(labelOf(entry), fault('fallbacks', 'mapping_expected')))
      else for (const [group, targets] of Object.entries(entry)) addChain('fallbacks', group.trim(), targets)
    }
  if (settings.default_fallbacks) addChain('default_fallbacks', ANY_GROUP, settings.default_fallbacks)

  function fallbacksOf(group: string, limit: number): string[] {
    const tried = new Set([group])
    function follow(failed: string, depth: number): void {
      for (const next of chains.get(failed) ?? chains.get(ANY_GROUP) ?? []) {
        if (tried.size > limit) return
        if (tried.has(next)) continue
        tried.add(next)
        if (depth < MAX_DEPTH) follow(next, depth + 1)
      }
    }
    follow(group, 1)
    return [...tried].slice(1)
  }
  return { fallbacksOf, skipped }
}
