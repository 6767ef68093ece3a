import './core/configure-zod.ts'
import './i18n/i18n.ts'
import { QueryClientProvider } from '@tanstack/react-query'
import { Tooltip } from 'radix-ui'
import { createRoot } from 'react-dom/client'
import { App } from './app/app.tsx'
import { firstReads } from './app/first-reads.ts'
import { errorInfoOf } from './core/error-info.ts'
import { followEvents } from './core/events.ts'
import { queryClient } from './core/queries.ts'
import { ignoreRepeatedInput } from './core/repeated-input.ts'
import { keepFocusAfterRemovals } from './ui/focus.ts'

void followEvents()
ignoreRepeatedInput()
keepFocusAfterRemovals()

const root = document.getElementById('root')
if (!root) throw new Error('The page has no root element.')

/** The core's refusals are shown on screen, and are no fault of the window's. */
function onCaughtError(error: unknown): void {
  if (!errorInfoOf(error)) reportError(error)
}

const page = (
  <QueryClientProvider client={queryClient}>
    <Tooltip.Provider delayDuration={250}>
      <App />
    </Tooltip.Provider>
  </QueryClientProvider>
)

// A top-level await would split the bundle differently, and schemas would be built before zod is configured.
void firstReads().then(() => createRoot(root, { onCaughtError }).render(page))
