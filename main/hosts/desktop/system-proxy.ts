/** Chromium follows the operating system's proxy settings, with their bypass list and any PAC script. */
export async function resolveProxy(url: string): Promise<string> {
  const { session } = await import('electron')
  return session.defaultSession.resolveProxy(url)
}
