import { z } from 'zod'

export const settingsSchema = z.strictObject({
  language: z.enum(['system', 'en', 'zh-CN']),
  theme: z.enum(['system', 'light', 'dark']),
  wizard_dismissed: z.boolean(),
})

export type Settings = z.infer<typeof settingsSchema>

export const DEFAULT_SETTINGS: Settings = { language: 'system', theme: 'system', wizard_dismissed: false }

export type MasterKeySource = 'environment' | 'keychain' | 'file'

export interface KeyStorage {
  /** Null until the first key is saved. */
  source: MasterKeySource | null
  /** Whether the master key can be read now. */
  available: boolean
}
