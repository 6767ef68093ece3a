import type { Alert } from '#shared/health.ts'
import type { Settings } from '#shared/settings.ts'

/** One call of the keychain library: `new Entry(...entry)[method](...args)`. */
export interface KeychainRequest {
  entry: [service: string, account: string, options: { linux: { store: 'secret-service' } }]
  method: 'getPassword' | 'setPassword' | 'deleteCredential'
  args: string[]
}

/** What the call returned, or the message of what it threw. */
export type KeychainReply = { answer: unknown } | { refusal: string }

/** Whether the app starts when the user logs in. */
export interface LoginItem {
  isOn(): boolean
  turn(on: boolean): Promise<void>
}

/** What a host gives the core. */
export interface Platform {
  version: string
  /** The data folder. */
  home: string
  env: Readonly<Record<string, string | undefined>>
  /** The system's proxy for a URL, as a PAC script words it. Only the desktop can ask. */
  resolveProxy?: (url: string) => Promise<string>
  /** The system's file dialog, which only the desktop has. `name` is the file name to suggest. Null if the user cancels. */
  choosePath?: (purpose: 'open' | 'save', name?: string) => Promise<string | null>
  /** Only the installed desktop app has one. */
  loginItem?: LoginItem
  /** Shows a system notification, which only the desktop can. Gives the function that takes it back. */
  notify?: (alert: Alert, settings: Settings) => () => void
  /**
   * Makes the call in a process that `signal` ends, and rejects if that ends without a reply. For the desktop, whose
   * executable refuses to run as Node.
   */
  askKeychain?: (request: KeychainRequest, signal: AbortSignal) => Promise<KeychainReply>
}
