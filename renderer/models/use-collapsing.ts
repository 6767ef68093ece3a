import { useState } from 'react'
import type { Filter } from './view.ts'

export interface Collapsing {
  /** The providers whose groups are collapsed. */
  ids: ReadonlySet<string>
  toggle: (provider_id: string) => void
}

const NONE: ReadonlySet<string> = new Set()

/** A new search or filter shows all that it finds. Clearing it brings back the groups as they were. */
export function useCollapsing(filter: Filter): Collapsing {
  const [unfiltered, setUnfiltered] = useState(NONE)
  const [filtered, setFiltered] = useState({ filter, ids: NONE })
  const isFiltering = Object.values(filter).some(Boolean)
  const ids = !isFiltering ? unfiltered : filtered.filter === filter ? filtered.ids : NONE
  return {
    ids,
    toggle(provider_id) {
      const next = new Set(ids)
      if (!next.delete(provider_id)) next.add(provider_id)
      if (isFiltering) setFiltered({ filter, ids: next })
      else setUnfiltered(next)
    },
  }
}
