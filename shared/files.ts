import { oc, type } from '@orpc/contract'
import { z } from 'zod'

export const filesContract = {
  /** Asks with the system's file dialog, where `about` says that there is one. `name` is the file name to suggest. Null if the user cancels. */
  choosePath: oc
    .input(z.object({ purpose: z.enum(['open', 'save']), name: z.string().optional() }))
    .output(type<string | null>()),
}
