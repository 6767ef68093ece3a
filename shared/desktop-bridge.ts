/** The one IPC channel. It carries nothing but the MessagePort over which the contract is then spoken. */
export const CONNECT_CHANNEL = 'modelbay:connect'

/** The name under which the preload puts its bridge on `window`. */
export const BRIDGE_NAME = 'modelbay'

/** The page's end of that port. A MessagePort itself cannot cross the context bridge. */
export interface DesktopBridge {
  postMessage(data: unknown): void
  on(type: string, listener: (event: { data: unknown }) => void): void
}
