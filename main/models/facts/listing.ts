import type { Changes } from '#main/events/changes.ts'
import type { ListedModel } from '#main/protocols/reading/document.ts'
import type { Store } from '#main/store/store.ts'
import { hasListedFacts, saveListedFacts } from '#main/store/tables/model-facts.ts'
import type { Draft } from '../draft.ts'

/** An endpoint whose list of models is to be read. */
export interface ListingDraft extends Draft {
  /** Saves what the list says of its models, for the draft's workspace and Base URL. It never fails. */
  saveFacts(listed: readonly ListedModel[]): Promise<void>
}

export function listingDraft(draft: Draft, workspace: string, store: Store, changes: Changes): ListingDraft {
  const { base_url } = draft.fields
  async function save(listed: readonly ListedModel[]): Promise<void> {
    const { readListedFacts } = await import('#main/protocols/reading/listed-facts.ts')
    const stated = listed
      .map(({ id, entry }) => [id, readListedFacts(entry)] as const)
      .filter(([id, facts]) => id.isWellFormed() && Object.keys(facts).length > 0)
    if (stated.length === 0 && !(await store.read((db) => hasListedFacts(db, workspace, base_url)))) return
    await store.write((db) => saveListedFacts(db, workspace, base_url, stated))
    changes.announce('models')
  }
  return { ...draft, saveFacts: (listed) => save(listed).catch(() => {}) }
}
