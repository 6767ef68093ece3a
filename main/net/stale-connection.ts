// Servers close idle connections when they like, so a request can be written to one that is already gone.
// undici's diagnostics channels are its public way to tell which socket a request used.
import { subscribe } from 'node:diagnostics_channel'
import type { Socket } from 'node:net'

const usedSockets = new WeakSet<Socket>()
const reusingRequests = new WeakMap<object, { socket: Socket; bytesRead: number }>()
const staleErrors = new WeakSet<object>()

subscribe('undici:client:sendHeaders', (message) => {
  const { request, socket } = message as { request: object; socket: Socket }
  if (usedSockets.has(socket)) reusingRequests.set(request, { socket, bytesRead: socket.bytesRead })
  else usedSockets.add(socket)
})

subscribe('undici:request:error', (message) => {
  const { request, error } = message as { request: object; error: object }
  const sent = reusingRequests.get(request)
  if (sent && sent.socket.bytesRead === sent.bytesRead) staleErrors.add(error)
})

/** Whether the request failed on a reused connection, before any byte of its reply. */
export function isStaleConnection(error: unknown): boolean {
  return error instanceof Error && staleErrors.has(error)
}
