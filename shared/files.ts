import { oc, type } from '@orpc/contract'
import { z } from 'zod'

/** `force` replaces any file. Without it, an export replaces only an empty file or an earlier export of its kind. */
export const exportTarget = z.object({ path: z.string().min(1), force: z.boolean().optional() })
export type ExportTarget = z.infer<typeof exportTarget>

/** Where the browser host takes uploads and gives downloads. */
export const EXCHANGE_PATH = '/files'

/** A temporary folder of the browser host. Add a file's name to `url` for the page, or to `path` for the core. */
export interface ExchangeFolder {
  url: string
  path: string
}

export const filesContract = {
  /** Asks with the system's file dialog, where `about` says that there is one. `name` is the file name to suggest. Null if the user cancels. */
  choosePath: oc
    .input(z.object({ purpose: z.enum(['open', 'save']), name: z.string().optional() }))
    .output(type<string | null>()),
}
