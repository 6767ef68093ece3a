// In a browser, files reach the core and leave it through a temporary folder of the browser host.
import { ORPCError } from '@orpc/client'
import { secretHeader } from '#renderer/transport.ts'
import { EXCHANGE_PATH, type ExchangeFolder } from '#shared/files.ts'

/** A browser has begun to save a download long before this. */
const BLOB_LIFETIME_MS = 60_000
/** SQLite keeps a database's latest changes in one of these, beside it. */
const JOURNAL = /-(?:wal|journal|shm)$/

/** A file that the core can read. */
export interface ChosenFile {
  path: string
  /** What the user knows it by. */
  name: string
  /** Removes an upload. */
  release?: () => void
}

/** Fails as a call to the core does, so that the same wording applies. */
async function request(url: string, init: RequestInit): Promise<Response> {
  const response = await fetch(url, { ...init, headers: secretHeader() })
  if (response.ok) return response
  const data: unknown = await response.json().catch(() => undefined)
  throw new ORPCError('EXCHANGE_FAILED', { status: response.status, data })
}

/** The host keeps the folder for as long as its response stays open. */
async function openFolder(): Promise<ExchangeFolder & { release: () => void }> {
  const connection = new AbortController()
  const { body } = await request(EXCHANGE_PATH, { method: 'POST', signal: connection.signal })
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader()
  let line = ''
  while (!line.endsWith('\n')) {
    const chunk = await reader?.read()
    if (chunk?.value === undefined) break
    line += chunk.value
  }
  return { ...(JSON.parse(line) as ExchangeFolder), release: () => connection.abort() }
}

/** The one file among these, followed by its journals. Undefined if they are anything else. */
export function withJournals(files: File[]): [File, ...File[]] | undefined {
  const [main, ...others] = files.toSorted((a, b) => a.name.length - b.name.length)
  return main && others.every(({ name }) => name.replace(JOURNAL, '') === main.name) ? [main, ...others] : undefined
}

export async function upload(files: [File, ...File[]], signal: AbortSignal): Promise<ChosenFile> {
  const { url, path, release } = await openFolder()
  try {
    for (const file of files)
      await request(`${url}upload${file.name.slice(files[0].name.length)}`, { method: 'PUT', body: file, signal })
    return { path: `${path}upload`, name: files.map(({ name }) => name).join(', '), release }
  } catch (error) {
    release()
    throw error
  }
}

/** Has the core write a file, and hands it to the browser. The `path` that comes back is the download's name. */
export async function download<Written extends { path: string }>(
  name: string,
  write: (path: string) => Promise<Written>,
  signal: AbortSignal,
): Promise<Written> {
  const { url, path, release } = await openFolder()
  try {
    const written = await write(path + name)
    // A link could not carry the secret. The browser keeps a large blob on disk, outside the page's memory.
    const href = URL.createObjectURL(await (await request(url + name, { signal })).blob())
    Object.assign(document.createElement('a'), { href, download: name }).click()
    setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFETIME_MS)
    return { ...written, path: name }
  } finally {
    release()
  }
}
