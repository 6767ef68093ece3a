import type { HttpReply, HttpRequest } from '#main/net/network.ts'
import type { Endpoint } from './endpoint.ts'

/** Is shown a request as it leaves. The function that it returns is shown the reply, just before its body is read. */
export type Tap = (request: HttpRequest, endpoint: Endpoint) => (reply: HttpReply) => void
