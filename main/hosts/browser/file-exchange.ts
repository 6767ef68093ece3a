// A browser cannot name a file on the core's machine, so its files pass through a temporary folder there.
import { open, statfs, writeFile } from 'node:fs/promises'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { basename, join, sep } from 'node:path'
import { finished, pipeline } from 'node:stream/promises'
import { withDraft } from '#main/store/drafts.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import { EXCHANGE_PATH, type ExchangeFolder } from '#shared/files.ts'

const FILE_URL = new RegExp(`^${EXCHANGE_PATH}/([^/]+)/(\\w[\\w.-]{0,99})$`)
/** An uploaded database is copied before it is read, and the store must still have room after that. */
const ROOM_FACTOR = 3

/**
 * `POST /files` makes a folder, which lasts for as long as that response is open: closing the dialog or the tab removes
 * it. `PUT` and `GET` on `/files/FOLDER/NAME` upload and download.
 */
export class FileExchange {
  readonly #dataFolder: string
  readonly #folders = new Map<string, string>()

  constructor(dataFolder: string) {
    this.#dataFolder = dataFolder
  }

  async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, url = '' } = request
    const [, id = '', name = ''] = FILE_URL.exec(url) ?? []
    const folder = this.#folders.get(id)
    response.setHeader('cache-control', 'no-store')
    try {
      if (method === 'POST' && url === EXCHANGE_PATH)
        await withDraft(this.#dataFolder, (draft) => this.#offer(draft, response))
      else if (method === 'PUT' && folder) await receive(request, response, folder, name)
      else if (method === 'GET' && folder) await send(response, join(folder, name))
      else response.writeHead(404).end()
    } catch {
      if (response.headersSent) response.destroy()
      else refuse(response, method === 'GET' ? 'file_unreadable' : 'exchange_no_room')
    }
  }

  async #offer(folder: string, response: ServerResponse): Promise<void> {
    const id = basename(folder)
    const description: ExchangeFolder = { url: `${EXCHANGE_PATH}/${id}/`, path: folder + sep }
    this.#folders.set(id, folder)
    response.writeHead(200, { 'content-type': 'application/x-ndjson' }).write(`${JSON.stringify(description)}\n`)
    // The response is never ended, so it finishes only by being cut off.
    await finished(response).catch(() => this.#folders.delete(id))
  }
}

async function receive(
  request: IncomingMessage,
  response: ServerResponse,
  folder: string,
  name: string,
): Promise<void> {
  const { bavail, bsize } = await statfs(folder)
  if (Number(request.headers['content-length']) * ROOM_FACTOR > bavail * bsize)
    return refuse(response, 'exchange_no_room')
  // The request must outlive a failed write, or the page could not be told why.
  await writeFile(join(folder, name), request.iterator({ destroyOnReturn: false }), { flag: 'wx', mode: 0o600 })
  response.writeHead(204).end()
}

async function send(response: ServerResponse, path: string): Promise<void> {
  await using file = await open(path)
  response.writeHead(200, { 'content-type': 'application/octet-stream', 'content-length': (await file.stat()).size })
  await pipeline(file.createReadStream(), response)
}

function refuse(response: ServerResponse, reason: ErrorReason): void {
  const error = new ModelbayError('INPUT_INVALID', { field: 'path', reason })
  response.writeHead(traitsOf(error.code).status, { 'content-type': 'application/json' }).end(JSON.stringify(error))
}
