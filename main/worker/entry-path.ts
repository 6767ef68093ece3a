import { join } from 'node:path'

/** The worker thread's entry point, when running from source. `electron.vite.config.ts` replaces this module. */
export const ENTRY_PATH = join(import.meta.dirname, 'tasks.ts')
