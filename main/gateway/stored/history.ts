import type { AttemptResult } from '#main/client/model-call.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import { parseBounded } from '#main/protocols/reading/bounded-json.ts'
import { object } from '#main/protocols/reading/loose.ts'
import type { Note } from '#main/protocols/sending/request-format.ts'
import { nameOf } from '#main/protocols/serving/fields.ts'
import { isOwnItemId } from '#main/protocols/serving/openai-replies.ts'
import type { Found, Located, LookupResult, StoredItem } from '#main/store/responses/types.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { isPassedOn } from '../models.ts'
import { MAX_BODY_BYTES } from '../read-body.ts'
import type { GatewayRequest, Services } from '../request.ts'
import { notFound } from './errors.ts'
import { inputItems, isReference, portable, type References } from './items.ts'

/** Which models may answer, and with which key. */
export interface Routing {
  candidates: ModelSnapshot[]
  issuer?: string
  pinned?: boolean
}

interface Need {
  what: 'previous' | 'item'
  id: string
  found: Located
}

const FIELDS = { previous: 'previous_response_id', item: 'input.item_reference' }
/** Servers that store nothing refuse a reference in many words, often as an input of the wrong shape. */
const MAY_BE_ABOUT_A_REFERENCE = /previous|input|item/i
const REFUSALS = new Set<ErrorCode>(['MODEL_INVALID_REQUEST', 'MODEL_ENDPOINT_NOT_FOUND', 'MODEL_FEATURE_UNSUPPORTED'])

const own = (found: Located): Found | undefined => (found === 'foreign' ? undefined : found)

/** The stored turns that one request refers to. */
export class History {
  readonly #services: Services
  readonly #incoming: GatewayRequest
  readonly #references: References
  /** An item is parsed once, however many of a route's members are tried. */
  readonly #parsed = new WeakMap<StoredItem, JsonObject>()
  #found: LookupResult = { response: undefined, items: new Map() }
  #isLoaded = false
  #retrying = false

  constructor(services: Services, incoming: GatewayRequest, references: References) {
    this.#services = services
    this.#incoming = incoming
    this.#references = references
  }

  /** Whether the gateway has all of it, so that any model can go on. */
  get isCopied(): boolean {
    return this.#needs().every(({ found }) => own(found)?.has_copy)
  }

  /**
   * Looks the references up, and puts first the models of the account that holds them. Where there is no copy, only
   * those can answer. An id that the gateway never saw may have been made without it, so the endpoint is left to judge.
   */
  async route(all: ModelSnapshot[]): Promise<Routing> {
    const passedOn = all.filter((snapshot) => isPassedOn(this.#incoming, snapshot))
    await this.#find(passedOn.length === 0)
    const tied = this.#references.tied.map((id): Need => ({ what: 'item', id, found: this.#found.items.get(id) }))
    const needs = this.#needs()
    const refused = [...needs, ...tied].find(({ id, found }) => found === 'foreign' || (!found && isOwnItemId(id)))
    if (refused) throw notFound(refused.what, refused.id)

    const uncopied = needs.filter(({ found }) => !own(found)?.has_copy)
    const holder = [...tied, ...needs, ...uncopied].map(({ found }) => own(found)?.holder).findLast(Boolean)
    const endpoints = await Promise.all(
      // A model whose keys cannot be decrypted fails, or is passed over, in its turn.
      passedOn.map(
        async (snapshot) =>
          holder && this.#services.endpoints.ofAccount(snapshot, holder.account).catch(() => undefined),
      ),
    )
    const holders = passedOn.filter((_, at) => endpoints[at])
    const issuer = endpoints.find(Boolean)?.issuer
    const [missing] = uncopied
    if (!missing) return { candidates: [...new Set([...holders, ...all])], issuer }

    const isHeld = uncopied.some(({ found }) => own(found)?.holder)
    // A new key of the same account reaches what the old one stored.
    const maker = holders[0] ?? passedOn.find(({ id }) => id === holder?.model_id)
    const candidates = isHeld ? (maker ? [maker] : []) : [...new Set([...holders, ...passedOn])]
    if (candidates.length === 0) throw notFound(missing.what, missing.id, isHeld ? 'elsewhere' : 'unknown')
    return { candidates, issuer, pinned: isHeld }
  }

  /**
   * The request's body, with stored items in place of the references that `endpoint` could not follow. Without an
   * endpoint, for translation, that is all of them.
   */
  async bodyFor(endpoint?: Endpoint, note?: Note): Promise<JsonObject> {
    const { body } = this.#incoming
    if (this.#needs().every((need) => this.#isLeftTo(endpoint, need))) return body
    if (!this.#isLoaded) await this.#find(true)
    const needs = this.#needs().filter((need) => !this.#isLeftTo(endpoint, need))
    // One item may be referred to any number of times.
    const size = needs.flatMap(({ found }) => own(found)?.items ?? []).reduce((sum, { json }) => sum + json.length, 0)
    if (size > MAX_BODY_BYTES) throw new ModelbayError('GATEWAY_BODY_TOO_LARGE', { reason: 'conversation_too_large' })

    const expand = ({ what, id, found }: Need): JsonObject[] => {
      const items = own(found)?.items
      if (!items) throw notFound(what, id, own(found)?.holder ? 'elsewhere' : 'unknown')
      note?.('rewritten', FIELDS[what])
      return items.flatMap((stored): JsonObject[] => {
        const item = this.#parse(stored)
        const sent = endpoint && stored.account ? portable(item, stored.account === endpoint.account) : item
        if (!sent) note?.('dropped', `input.${nameOf(item.type)}`)
        return sent ? [sent] : []
      })
    }
    const previous = needs.find(({ what }) => what === 'previous')
    const byId = new Map(needs.filter((need) => need !== previous).map((need) => [need.id, need]))
    const input = inputItems(body).flatMap((item) => {
      const need = isObject(item) && isReference(item) && byId.get(item.id)
      return need ? expand(need) : [item]
    })
    return previous
      ? { ...body, input: [...expand(previous), ...input], previous_response_id: undefined }
      : { ...body, input }
  }

  /** After a refusal that may be of a reference, `send` is called again, and this time the endpoint gets the copy. */
  async retryWithCopy(
    endpoint: Endpoint,
    result: AttemptResult,
    send: () => Promise<AttemptResult>,
  ): Promise<AttemptResult> {
    const said = debugRecordOf(result.error)?.said ?? ''
    if (!result.error || result.delivered || !REFUSALS.has(result.error.code)) return result
    const left = this.#needs().filter((need) => this.#isLeftTo(endpoint, need))
    const named = left.find(({ id }) => said.includes(id))
    if (named && !own(named.found)?.has_copy) return { error: notFound(named.what, named.id, 'lost') }
    const mayHelp = named ?? (MAY_BE_ABOUT_A_REFERENCE.test(said) && left.some(({ found }) => own(found)?.has_copy))
    if (!mayHelp) return result
    this.#retrying = true
    const retried = await send().finally(() => (this.#retrying = false))
    // One that names the id has only lost that response.
    if (!retried.error && !named) this.#services.stored.statelessEndpoints.add(endpoint)
    return retried
  }

  /** Whether the endpoint gets the reference itself, rather than what it stands for. */
  #isLeftTo(endpoint: Endpoint | undefined, { found }: Need): boolean {
    const { has_copy, holder } = own(found) ?? {}
    if (!endpoint) return false
    const isStateless = this.#retrying || this.#services.stored.statelessEndpoints.has(endpoint)
    return !has_copy || (holder?.account === endpoint.account && !isStateless)
  }

  #needs(): Need[] {
    const { previous, items } = this.#references
    return [
      ...(previous === undefined ? [] : [{ what: 'previous', id: previous, found: this.#found.response } as const]),
      ...items.map((id): Need => ({ what: 'item', id, found: this.#found.items.get(id) })),
    ]
  }

  async #find(withCopies: boolean): Promise<void> {
    const { previous, items, tied } = this.#references
    const lookup = {
      response_id: previous,
      item_ids: [...new Set([...items, ...tied])],
      max_size: withCopies ? MAX_BODY_BYTES : undefined,
    }
    this.#found = await this.#services.stored.find(this.#incoming.grant, lookup)
    this.#isLoaded = withCopies
  }

  #parse(stored: StoredItem): JsonObject {
    const { share } = this.#incoming
    let item = this.#parsed.get(stored)
    if (!item) {
      share.add(stored.json.length)
      this.#parsed.set(stored, (item = object(parseBounded(stored.json, { admit: (values) => share.add(0, values) }))))
    }
    return item
  }
}
