import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { isObject } from './json.ts'

export const PROXY_MODES = ['system', 'manual', 'none'] as const

export const networkChoicesSchema = z.object({
  proxy_mode: z.enum(PROXY_MODES),
  proxy_url: z.string().trim().max(2048),
  proxy_bypass: z.string().trim().max(8192),
  ca_file: z.string().trim().max(4096),
})

/** SOCKS5 has one byte for the length of each. */
const credential = z.string().refine((text) => new TextEncoder().encode(text).length <= 255)

export const networkPatchSchema = z
  .strictObject({
    ...networkChoicesSchema.shape,
    /** Write-only. A half that is left out stays as it is saved. Null removes both. */
    proxy_credentials: z.strictObject({ username: credential, password: credential }).partial().nullable(),
  })
  .partial()

export type NetworkChoices = z.infer<typeof networkChoicesSchema>
export type NetworkPatch = z.infer<typeof networkPatchSchema>

export interface NetworkView extends NetworkChoices {
  has_proxy_credentials: boolean
  ca_certificate_count: number
  /** The file has moved or is damaged since it was saved. The certificates that were copied from it are still trusted. */
  ca_file_lost: boolean
}

export const networkContract = {
  get: oc.output(type<NetworkView>()),
  update: oc.input(z.custom<NetworkPatch>(isObject)).output(type<NetworkView>()),
}
