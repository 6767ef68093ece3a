import { feedOpened } from '#renderer/core/events.ts'
import { QUERIES, queryClient } from '#renderer/core/queries.ts'
import { chosenWorkspace } from '#renderer/workspaces/chosen.ts'
import { WORKSPACES } from '#renderer/workspaces/use-workspaces.ts'

/** After this long the window is drawn regardless, to show that it is loading. */
const MAX_WAIT_MS = 500

/**
 * Reads what the first screen needs, all at once. Left to its components, each read would wait for the one before,
 * and React would then keep its loading state up for at least 300 ms.
 */
export async function firstReads(): Promise<void> {
  const workspace = chosenWorkspace()
  // Failures are ignored here: the component that needs the data reads it again and shows the error.
  const reads = feedOpened.then(() =>
    Promise.allSettled([
      queryClient.query(WORKSPACES),
      queryClient.query(QUERIES.settings),
      queryClient.query(QUERIES.protocols),
      queryClient.query(QUERIES.presets),
      queryClient.query(QUERIES.runs(workspace)),
      queryClient.query(QUERIES.jobs(workspace)),
      queryClient.query(QUERIES.models(workspace)),
      queryClient.query(QUERIES.providers(workspace)),
      queryClient.query(QUERIES.routes(workspace)),
    ]),
  )
  await Promise.race([reads, new Promise((resolve) => setTimeout(resolve, MAX_WAIT_MS))])
}
