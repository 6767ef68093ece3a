import { session } from 'electron'

/** Chromium follows the operating system's proxy settings, with their bypass list and any PAC script. */
export function resolveProxy(url: string): Promise<string> {
  return session.defaultSession.resolveProxy(url)
}
