import { z } from 'zod'
import { DEFAULT_GATEWAY_PORT } from './gateway.ts'

export const settingsSchema = z.strictObject({
  language: z.enum(['system', 'en', 'zh-CN']),
  theme: z.enum(['system', 'light', 'dark']),
  /** The currency that money is shown in, and how much of it a US dollar buys. */
  currency: z.string().regex(/^[A-Z]{3}$/),
  currency_rate: z.number().min(0.000_001).max(10_000_000),
  wizard_dismissed: z.boolean(),
  silence_seconds: z.int().min(1).max(3600),
  /** For each probe of a test. Null is the usual limits. */
  probe_seconds: z.int().min(1).max(3600).nullable(),
  max_image_mib: z.int().min(1).max(24),
  max_images: z.int().min(1).max(100),
  max_images_total_mib: z.int().min(1).max(48),
  max_request_mib: z.int().min(1).max(64),
  retention_days: z.int().min(1).max(3650),
  guard_min_success_percent: z.number().min(0).max(100),
  guard_max_success_drop_points: z.number().min(0).max(100),
  guard_max_rate_limited_percent: z.number().min(0).max(100),
  guard_max_empty_percent: z.number().min(0).max(100),
  guard_max_json_failed_percent: z.number().min(0).max(100),
  guard_max_slowdown: z.number().min(1).max(100),
  guard_slowdown_pauses: z.boolean(),
  guard_min_samples: z.int().min(1).max(1_000_000),
  gateway_enabled: z.boolean(),
  gateway_port: z.int().min(1).max(65_535),
  /** One more address for the gateway, beside loopback. */
  gateway_host: z.union([z.ipv4(), z.ipv6()]).nullable(),
})

export type Settings = z.infer<typeof settingsSchema>

export const DEFAULT_SETTINGS: Settings = {
  language: 'system',
  theme: 'system',
  currency: 'USD',
  currency_rate: 1,
  wizard_dismissed: false,
  silence_seconds: 120,
  probe_seconds: null,
  max_image_mib: 5,
  max_images: 6,
  max_images_total_mib: 18,
  max_request_mib: 25,
  retention_days: 90,
  guard_min_success_percent: 98,
  guard_max_success_drop_points: 2,
  guard_max_rate_limited_percent: 5,
  guard_max_empty_percent: 1,
  guard_max_json_failed_percent: 2,
  guard_max_slowdown: 1.5,
  guard_slowdown_pauses: false,
  guard_min_samples: 100,
  gateway_enabled: false,
  gateway_port: DEFAULT_GATEWAY_PORT,
  gateway_host: null,
}

export type MasterKeySource = 'environment' | 'keychain' | 'file'

export interface KeyStorage {
  /** Null until the first key is saved. */
  source: MasterKeySource | null
  /** Whether the master key can be read now. */
  available: boolean
}
