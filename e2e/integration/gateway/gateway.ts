import { afterAll, beforeAll, beforeEach, expect } from 'vitest'
import { type ProtocolId, PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { makeScratch, modelAt } from '#e2e/support/index.ts'
import { loggedRequests } from '#main/activity/testing/logged-requests.ts'
import { createApp } from '#main/app.ts'
import type { NewModel } from '#shared/models.ts'
import { GEMINI, MESSAGES, question, type Question } from './wire.ts'

export const workspace = 'default'

/** A listening gateway for one test file, with a model in service for each protocol, named after it. */
export async function useGateway() {
  const server = await startContractServer({ extra_fields: ['novel_field'] })
  const scratch = await makeScratch()
  const platform = { version: '0.0.0-test', home: scratch.home, env: scratch.env }
  let added = 0

  const gateway = {
    server,
    home: scratch.home,
    app: await createApp(platform),
    url: '',
    token: '',

    async listen() {
      await gateway.app.gateway.listenOn(0)
      gateway.url = (await gateway.app.gateway.state()).url!
    },
    async restart() {
      await gateway.app.close()
      gateway.app = await createApp(platform)
      await gateway.listen()
    },
    /** Puts another model in service, and gives its name. */
    async add(protocol: ProtocolId, fields: Partial<NewModel> = {}) {
      const { models, verifier } = gateway.app
      const { id, name } = await models.create(
        workspace,
        modelAt(server, protocol, { name: `model-${++added}`, ...fields }),
      )
      await verifier.verify(workspace, { id }, { activate: true })
      await models.enable(workspace, { id })
      server.clear()
      return name
    },
    async newToken(name: string, fallback?: string, inWorkspace = workspace) {
      return (await gateway.app.tokens.create(inWorkspace, { name, fallback })).token
    },
    /** Strings and bytes go as they are. Without a body it is a GET. */
    send(this: void, path: string, body?: object | string, headers: Record<string, string> = {}) {
      return fetch(gateway.url + path, {
        method: body === undefined ? 'GET' : 'POST',
        headers: { authorization: `Bearer ${gateway.token}`, 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' || body instanceof Buffer ? (body as BodyInit) : JSON.stringify(body),
      })
    },
    ask(this: void, from: ProtocolId, model: string, asked?: Question, headers?: Record<string, string>) {
      const { path, body } = question(from, model, asked)
      return gateway.send(path, body, headers)
    },
    /** The body that the endpoint got for a request that succeeded. */
    async upstream(this: void, from: ProtocolId, model: string, fields?: Question['fields']) {
      const response = await gateway.ask(from, model, { fields })
      const said = await response.text()
      expect(response.status, `${said} ${server.requests.at(-1)?.refusal?.message}`).toBe(200)
      return server.requests.at(-1)?.body
    },
    /** The gateway's rows, newest first. */
    logged(filter: { model?: string; token?: string } = {}) {
      return loggedRequests(gateway.app, { workspace, period_ms: 3_600_000, purpose: 'gateway', ...filter })
    },
  }

  beforeAll(async () => {
    for (const protocol of PROTOCOL_IDS) await gateway.add(protocol, { name: protocol })
    gateway.token = await gateway.newToken('editor')
    await gateway.listen()
  })
  beforeEach(() => server.clear())
  afterAll(async () => {
    await gateway.app.close()
    await Promise.all([server.close(), scratch.remove()])
  })
  return gateway
}

/** Checks the status and the protocol's envelope, and gives the message. */
export async function expectError(response: Response, from: ProtocolId, status: number): Promise<string> {
  const said = await response.text()
  expect(response.status, said).toBe(status)
  const [body, word] = [JSON.parse(said), expect.stringMatching(/\w/)]
  const error = from === GEMINI ? { code: status, status: word, message: word } : { type: word, message: word }
  expect(body).toMatchObject(from === MESSAGES ? { type: 'error', error } : { error })
  return body.error.message
}

export function eventsIn(stream: string) {
  return Array.from(stream.matchAll(/^data: (\{.*)$/gm), ([, json = '']) => JSON.parse(json))
}

/** Reads until `words` have come, and leaves the stream open. */
export async function readUntil(response: Response, words: string) {
  const reader = response.body!.pipeThrough(new TextDecoderStream()).getReader()
  for (let read = ''; !read.includes(words);) {
    const { done, value } = await reader.read()
    if (done) throw new Error(`The stream ended without "${words}": ${read}`)
    read += value
  }
  return reader
}
