import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import { notingIn } from '#main/protocols/driver/write.ts'
import { objects, string } from '#main/protocols/reading/loose.ts'
import type { Note } from '#main/protocols/sending/request-format.ts'
import { isOwnItemId } from '#main/protocols/serving/openai-replies.ts'
import type { NewResponse } from '#main/store/responses/types.ts'
import type { JsonObject } from '#shared/json.ts'
import type { GatewayRequest, Services } from '../request.ts'
import { History, type Routing } from './history.ts'
import { copyOf, type References, referencesIn } from './items.ts'
import { Recorder } from './recorder.ts'

/** Undefined for a request that neither needs stored state nor leaves any. */
export function storedTurn(
  services: Services,
  incoming: GatewayRequest,
  { keeps = true } = {},
): StoredTurn | undefined {
  if (!incoming.adapter.stores_turns) return undefined
  const { store, background } = incoming.body
  const references = referencesIn(incoming.body)
  // A background response can be polled for a while even if it is not stored.
  const isKept = keeps && (store !== false || background === true)
  return references || isKept ? new StoredTurn(services, incoming, references, isKept) : undefined
}

/** A compaction's output repeats items of its input, whose ids the client chose, so they do not prove ownership. */
export function itemIdsOf({ object, output }: JsonObject): NewResponse['item_ids'] {
  const isMade = (type: unknown): boolean => object !== 'response.compaction' || type === 'compaction'
  return objects(output).map(({ id, type }) => (isMade(type) && string(id)) || undefined)
}

/** A Responses request that continues stored turns, or is to be stored itself. */
export class StoredTurn {
  readonly #services: Services
  /** As the client sent it, but for its writer. */
  readonly #incoming: GatewayRequest
  readonly #previous: string | undefined
  readonly #history: History | undefined
  readonly #recorder: Recorder | undefined
  /** Set while a passed-on attempt is the one that answers. */
  #passedOn: Attempt | undefined

  constructor(services: Services, incoming: GatewayRequest, references: References | undefined, isKept: boolean) {
    const { adapter, body, writer } = incoming
    this.#services = services
    this.#previous = references?.previous
    this.#history = references && new History(services, incoming, references)
    // A background response can be cancelled or resumed as soon as its id is known.
    const onOpened = body.background ? (response: JsonObject) => void this.#keep(response) : undefined
    this.#recorder = isKept ? new Recorder(writer, onOpened) : undefined
    const echoed = { store: isKept, previous_response_id: this.#previous ?? null, metadata: body.metadata ?? {} }
    this.#incoming = {
      ...incoming,
      adapter: { ...adapter, read: (sent) => adapter.read(sent, echoed) },
      writer: this.#recorder ?? writer,
    }
  }

  /** Call it before the other methods. Throws if the request refers to something that no candidate can be given. */
  async route(candidates: ModelSnapshot[]): Promise<Routing> {
    return (await this.#history?.route(candidates)) ?? { candidates }
  }

  /** The request with as much of its history in its input as `endpoint` needs. For translation, that is all of it. */
  async requestFor(endpoint?: Endpoint, note?: Note): Promise<GatewayRequest> {
    return this.#history ? { ...this.#incoming, body: await this.#history.bodyFor(endpoint, note) } : this.#incoming
  }

  /** Has `send` pass the request on. An endpoint that turns out not to store responses gets the gateway's copy. */
  async passOn(attempt: Attempt, send: (incoming: GatewayRequest) => Promise<AttemptResult>): Promise<AttemptResult> {
    const { endpoint, control } = attempt
    const sendNow = async (): Promise<AttemptResult> =>
      send(await this.requestFor(endpoint, control.trace && notingIn(control.trace)))
    this.#passedOn = attempt
    const first = await sendNow()
    const result = (await this.#history?.retryWithCopy(endpoint, first, sendNow)) ?? first
    if (result.error && !result.delivered) this.#passedOn = undefined
    return result
  }

  /** Stores what the client was sent, also after a failure, and then ends the reply. */
  async finish(): Promise<void> {
    if (!this.#recorder) return
    try {
      await this.#keep(this.#recorder.response(this.#incoming.signal.aborted ? 'incomplete' : 'failed'))
    } finally {
      this.#recorder.finish()
    }
  }

  async #keep(response: JsonObject): Promise<void> {
    const { grant, body } = this.#incoming
    const id = string(response.id)
    if (id === '') return
    const is_update = Boolean(body.background) || response.object === 'response.compaction'
    const source = this.#passedOn && {
      model_id: this.#passedOn.snapshot.id,
      account: this.#passedOn.endpoint.account,
      is_held: is_update || (response.store !== false && !isOwnItemId(id)),
    }
    // The gateway never sees what a stored prompt or conversation adds.
    const isWhole = !is_update && !body.conversation && !body.prompt && this.#history?.isCopied !== false
    const copy = isWhole ? copyOf(body, response, this.#previous) : undefined
    const { is_queued, is_cut, cost_usd } = this.#passedOn?.control.trace ?? {}
    // The endpoint goes on with it, whether or not the client is still there.
    const unsettled = body.background && (is_queued || is_cut) ? { paid_usd: cost_usd ?? 0 } : undefined
    await this.#services.stored.keep(grant, { id, item_ids: itemIdsOf(response), source, copy, is_update, unsettled })
  }
}
