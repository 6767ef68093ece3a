import { createServer, type IncomingMessage } from 'node:http'
import { text } from 'node:stream/consumers'
import { namedFrame, objectsIn } from '#e2e/support/contract-server/index.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import type { JsonObject } from '#shared/json.ts'

interface Seen {
  /** The method and the path, with its query. */
  line: string
  key: string | undefined
  body: JsonObject
}

type Made = JsonObject & { id: string; output: (JsonObject & { id: string })[] }

/** A Responses endpoint that stores what it makes, as OpenAI does. Each key is an account of its own. */
export async function startStoringEndpoint() {
  const stored = new Map<string, Made>()
  let made = 0
  const endpoint = {
    base_url: '',
    requests: [] as Seen[],
    /** Answers in its place, where it gives a status and a body. */
    refuse: (() => undefined) as (seen: Seen) => [number, string] | undefined,
    /** Laid over each new response. */
    fields: {} as JsonObject,
    forget: () => stored.clear(),
    close: () => server.close().closeAllConnections(),
  }

  function answer({ line, key, body }: Seen): [number, JsonObject] {
    const [method, , , id = '', action] = line.split('?')[0]!.split(/ ?\//)
    const referred = objectsIn(body.input).flatMap((item) => item.id ?? [])
    const wanted = [body.previous_response_id ?? [], id.startsWith('resp_') ? id : [], referred].flat()
    const missing = wanted.find((name) => !stored.has(`${key} ${name as string}`))
    if (missing) return [404, { error: { message: `Item with id '${missing as string}' not found.` } }]
    if (id === 'input_tokens') return [200, { input_tokens: 4321 }]
    const known = stored.get(`${key} ${id}`)
    if (method === 'DELETE') return [200, { id, deleted: stored.delete(`${key} ${id}`) }]
    if (known) return [200, action === 'cancel' ? { ...known, status: 'cancelled' } : known]

    const content = [{ type: 'output_text', text: `{"ok": true, "turn": ${++made}}`, annotations: [] }]
    const output =
      id === 'compact'
        ? [{ type: 'compaction', id: `cmp_${made}`, encrypted_content: 'sealed' }]
        : [
            { type: 'reasoning', id: `rs_${made}`, summary: [] },
            { type: 'message', id: `msg_${made}`, role: 'assistant', status: 'completed', content },
          ]
    const object = id === 'compact' ? 'response.compaction' : 'response'
    const usage = { input_tokens: 7, output_tokens: 3, total_tokens: 10 }
    const response = {
      id: `resp_${made}`,
      object,
      status: 'completed',
      background: body.background,
      output,
      usage,
      ...endpoint.fields,
    }
    for (const item of [response, ...output]) stored.set(`${key} ${item.id}`, response)
    return [200, body.background && !body.stream ? { ...response, status: 'queued', output: [] } : response]
  }

  async function reply(request: IncomingMessage): Promise<[number, string]> {
    const body = JSON.parse((await text(request)) || '{}')
    const seen = { line: `${request.method} ${request.url}`, key: request.headers.authorization, body }
    endpoint.requests.push(seen)
    const refusal = endpoint.refuse(seen)
    if (refusal) return refusal
    const [status, response] = answer(seen)
    if (status !== 200 || !(body.stream || seen.line.includes('stream=true'))) return [status, JSON.stringify(response)]
    const opened = { type: 'response.created', response: { ...response, status: 'in_progress', output: [] } }
    return [200, [...(body.stream ? [opened] : []), { type: 'response.completed', response }].map(namedFrame).join('')]
  }

  const server = createServer(
    (request, response) => void reply(request).then(([status, body]) => response.writeHead(status).end(body)),
  )
  endpoint.base_url = `${await listenOnLoopback(server, 0)}/v1`
  return endpoint
}
