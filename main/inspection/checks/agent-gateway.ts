import { once } from 'node:events'
import { type IncomingMessage, request } from 'node:http'
import { type CallPlan, Dispatcher, type Target } from '#main/client/dispatcher.ts'
import type { ModelCall } from '#main/client/model-call.ts'
import { startGateway } from '#main/gateway/server.ts'
import { grantTemporarily } from '#main/gateway/temporary-grant.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Size } from '../allowance.ts'
import { isolatedParts } from '../isolated-parts.ts'
import type { Session } from '../session.ts'
import type { AgentClient } from './agent-clients.ts'
import { LONGEST_STREAM } from './sdk-readers.ts'

/** Resolves every name to the model under inspection, in service or not, and sends each call through the session. */
class SessionDispatcher extends Dispatcher {
  size: Size = { input_tokens: 0, output_tokens: 0 }
  /** The latest call, kept so that its own error can be thrown rather than the gateway's wording of it. */
  latest: Promise<unknown> | undefined
  readonly #session: Session

  constructor(session: Session) {
    super(isolatedParts(session.parts))
    this.#session = session
  }

  override resolve(): Promise<ModelSnapshot[]> {
    return Promise.resolve([this.#session.subject.snapshot])
  }

  override call<Result>(
    _target: Target,
    _candidates: readonly ModelSnapshot[],
    plan: CallPlan,
    work: (call: ModelCall) => Promise<Result>,
  ): Promise<Result> {
    return (this.latest = this.#session.call(this.size, work, plan))
  }
}

export interface AgentGateway {
  /** Gives the reply's event stream, or throws the call's error. */
  post(client: AgentClient, body: JsonObject, size: Size): Promise<string>
  close(): Promise<void>
}

/** A gateway of the inspection's own, on a free loopback port and with a token that is never stored. */
export async function openAgentGateway(session: Session): Promise<AgentGateway> {
  const { name, tenant_id: workspace } = session.subject.snapshot
  const dispatcher = new SessionDispatcher(session)
  const parts = { ...session.parts.gateway, dispatcher, namesOrigin: undefined }
  const access = { name: 'inspection', workspace, model: name }
  const { token, authenticate } = await grantTemporarily(parts, await parts.meters(), access)
  const server = await startGateway({ ...parts, authenticate }, 0)
  return {
    async post({ path, headers }, body, size) {
      session.allowance.require(size)
      Object.assign(dispatcher, { size, latest: undefined })
      const sending = request(server.url + path, {
        method: 'POST',
        headers: { ...headers, 'content-type': 'application/json', authorization: `Bearer ${token}` },
        agent: false,
      }).end(JSON.stringify(body))
      const [response] = (await once(sending, 'response')) as [IncomingMessage]
      let stream = ''
      for await (const text of response.setEncoding('utf8')) {
        stream += text as string
        if (stream.length > LONGEST_STREAM) throw new ModelbayError('MODEL_INVALID_RESPONSE')
      }
      await dispatcher.latest
      if (response.statusCode !== 200) throw new Error(`The gateway answered ${response.statusCode}`)
      return stream
    },
    close: () => server.close(),
  }
}
