import { join, sep } from 'node:path'
import { pathToFileURL } from 'node:url'
import { net, protocol } from 'electron'
import { PAGE_FOLDER, PAGE_HEADERS } from '#main/hosts/page.ts'

const SCHEME = 'modelbay'

export const PAGE_URL = `${SCHEME}://app/`

/** Must run before Electron is ready. */
export function registerScheme(): void {
  protocol.registerSchemesAsPrivileged([{ scheme: SCHEME, privileges: { standard: true, secure: true } }])
}

async function readPageFile(url: string): Promise<Response> {
  const { pathname } = new URL(url)
  const file = join(PAGE_FOLDER, pathname === '/' ? 'index.html' : decodeURIComponent(pathname))
  if (!url.startsWith(PAGE_URL) || !file.startsWith(PAGE_FOLDER + sep)) throw new Error('Not a file of the page')
  const { body, headers } = await net.fetch(pathToFileURL(file).href)
  return new Response(body, { headers: { ...Object.fromEntries(headers), ...PAGE_HEADERS } })
}

export function servePage(): void {
  protocol.handle(SCHEME, ({ url }) => readPageFile(url).catch(() => new Response(null, { status: 404 })))
}
