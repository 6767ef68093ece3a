import type { IncomingMessage } from 'node:http'
import { listen, webServer } from './network/servers.ts'

/** For paths that no protocol has. `answer` gives a document, or the status of an error. */
export async function startJsonServer(answer: (request: IncomingMessage) => object | number) {
  const requests: IncomingMessage[] = []
  const listening = await listen(
    webServer('http', (request, response) => {
      requests.push(request)
      const answered = answer(request)
      response.writeHead(typeof answered === 'number' ? answered : 200, { 'content-type': 'application/json' })
      response.end(JSON.stringify(typeof answered === 'number' ? { error: { message: 'No.' } } : answered))
    }),
  )
  return { ...listening, origin: `http://127.0.0.1:${listening.port}`, requests }
}
