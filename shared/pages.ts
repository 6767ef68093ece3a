// Long lists are read a page at a time, since the thread that builds them also serves the gateway.

/** Part of a list that is sorted by name: up to `limit` entries whose names follow `after`. Unset is all of them. */
export interface Page {
  after?: string
  limit?: number
}

/** A page of models takes about 10 ms to build and send. */
const PAGE_SIZE = 250

/** An entry that is renamed between two pages is listed only once. The rename's event then causes another read. */
export async function allPages<Entry extends { id: string; name: string }>(
  list: (input: Page & { workspace: string }) => Promise<Entry[]>,
  workspace: string,
): Promise<Entry[]> {
  const entries = new Map<string, Entry>()
  let page: Entry[] = []
  do {
    page = await list({ workspace, after: page.at(-1)?.name, limit: PAGE_SIZE })
    for (const entry of page) entries.set(entry.id, entry)
  } while (page.length === PAGE_SIZE)
  return [...entries.values()]
}
