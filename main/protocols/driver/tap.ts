import type { HttpReply, HttpRequest } from '#main/net/network.ts'
import type { Endpoint } from './endpoint.ts'

/** Called with each request as it leaves. The function that it returns gets the reply, just before its body is read. */
export type Tap = (request: HttpRequest, endpoint: Endpoint) => (reply: HttpReply) => void
