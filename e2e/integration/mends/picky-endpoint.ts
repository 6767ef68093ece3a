import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http'
import { text as readText } from 'node:stream/consumers'
import { afterAll, beforeAll, beforeEach } from 'vitest'
import {
  type Answer,
  encodeBody,
  encodeFrames,
  PROTOCOL_IDS,
  type ProtocolId,
} from '#e2e/support/contract-server/index.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import type { NewModel } from '#shared/models.ts'
import { useGateway, workspace } from '../gateway/gateway.ts'

export const ANSWER = '{"ok": true}'
export const PNG = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg=='

export interface Sent {
  // oxlint-disable-next-line typescript/no-explicit-any -- tests reach into bodies of every shape
  body: any
  text: string
  headers: IncomingHttpHeaders
}

/** The message of a 400, or a status with a whole body. */
export type Words = string | [status: number, body: unknown]

/** A gateway before an endpoint that takes any body, unlike the contract server, but for what a test has it refuse. */
export async function usePickyEndpoint() {
  const gateway = await useGateway()
  const picky = {
    gateway,
    sent: [] as Sent[],
    answer: {} as Answer,
    refusal: (() => undefined) as (sent: Sent) => Words | false | undefined,
    /** A model of each protocol, whose mends are cleared before each test. */
    models: {} as Record<ProtocolId, string>,

    refuse(when: RegExp | ((sent: Sent) => unknown), words: Words) {
      const earlier = picky.refusal
      picky.refusal = (sent) =>
        earlier(sent) || (Boolean(when instanceof RegExp ? when.test(sent.text) : when(sent)) && words)
    },
    async add(protocol: ProtocolId, fields: Partial<NewModel> = {}) {
      const name = await gateway.add(protocol, { base_url: `${origin}/${protocol}`, ...fields })
      picky.sent = []
      return name
    },
    async adjusted() {
      return (await gateway.logged())[0]?.adjusted?.split(',') ?? []
    },
    kept: (name: string) => gateway.app.mends.list(workspace, { name }),
  }

  async function respond(request: IncomingMessage, response: ServerResponse) {
    const text = await readText(request)
    const sent = { body: JSON.parse(text), text, headers: request.headers }
    const protocol = PROTOCOL_IDS.find((id) => request.url?.startsWith(`/${id}`))!
    picky.sent.push(sent)
    const words = picky.refusal(sent)
    if (words) {
      const [status, body] = typeof words === 'string' ? [400, { error: { message: words } }] : words
      return void response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    }
    const streams = sent.body.stream || request.url?.includes('streamGenerate')
    response.end(streams ? encodeFrames(protocol, picky.answer).join('') : encodeBody(protocol, picky.answer))
  }
  const server = createServer((request, response) => void respond(request, response))
  const origin = await listenOnLoopback(server, 0)
  const reset = () => Object.assign(picky, { sent: [], answer: { text: ANSWER }, refusal: () => undefined })

  beforeAll(async () => {
    reset()
    for (const protocol of PROTOCOL_IDS) picky.models[protocol] = await picky.add(protocol)
  })
  beforeEach(async () => {
    reset()
    for (const name of Object.values(picky.models)) await gateway.app.mends.clear(workspace, { name })
  })
  afterAll(() => server.close().closeAllConnections())
  return picky
}
