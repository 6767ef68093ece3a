// Chooses the mends of one call from the table, and says which of them led to a success.
import { debugRecordOf, EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { WrittenRequest } from '#main/protocols/driver/write.ts'
import { anyOf } from '#main/protocols/reading/error-rules.ts'
import { attachmentsIn, fingerprintOf } from '#main/protocols/reshaping/attachments.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { MAX_MENDS_PER_CALL } from '#shared/limits.ts'
import type { Mend, MendValue } from '#shared/mends.ts'
import type { Suggestion } from '#shared/verification.ts'
import { ABOUT_A_SCHEMA, UNSUPPORTED } from './field-refusals.ts'
import type { ProvenMend } from './kept-mends.ts'
import { MENDS } from './mends.ts'
import type { Inspected, MendRow, Refusal } from './refusal.ts'
import { suggestionOf, withMend } from './suggestion.ts'

/** One attempt, and how to write it again. */
export interface WrittenAttempt {
  endpoint: Endpoint
  sender: Refusal['sender']
  sent: WrittenRequest
  writeWith(this: void, mends: readonly Mend[]): Promise<WrittenRequest>
}

type Writable = Pick<WrittenAttempt, 'endpoint' | 'writeWith'>

/** A server's failure is taken for a refusal only if it is worded like one. */
const REFUSING = anyOf(
  UNSUPPORTED,
  /invalid|must|require|missing|only|too (?:large|high)|cannot|failed to (?:decode|load|parse)|conversion|仅|只|必须/,
)

/** Changes that are not among a protocol's options. */
const NOT_OPTIONS = new Set(['max_output_tokens', 'refused_reasoning', 'refused_attachments', 'unset'])

export class Mender {
  /** The mends of the next attempt, oldest first. */
  readonly mends: Mend[] = []
  readonly #temperature: number | null
  /** Of the requests that were refused. None is sent twice, so mends cannot loop. */
  readonly #refused = new Set<string>()
  #found: ProvenMend[] = []
  #previous: { words: string; mend: Mend } | undefined
  #tried = 0

  constructor({ temperature }: { temperature: number | null }) {
    this.#temperature = temperature
  }

  /** Takes on the kept mends that apply to this request. */
  async adopt(kept: readonly Mend[], attempt: Writable): Promise<void> {
    let unmended: Inspected | undefined
    for (const mend of kept) {
      const row = MENDS.find(({ name, option }) => name === mend.name && option === mend.option)
      const scope = row?.scope ? scopeOf(row, (unmended ??= await inspectUnmended(attempt)), mend.value) : row && ''
      if (scope === mend.scope) this.mends.push(mend)
    }
  }

  /** Adds a mend and returns nothing, or else returns the error to report. */
  async mend(attempt: WrittenAttempt, error: ModelbayError): Promise<ModelbayError | undefined> {
    if (this.#tried >= MAX_MENDS_PER_CALL) return error
    const rows = MENDS.filter((row) => (attempt.sender === 'test' ? row.in_test === 'apply' : !row.only_in_test))
    const answer = await this.#answer(rows, attempt, error)
    if (!answer || answer instanceof ModelbayError) return answer ?? diagnosed(attempt, error)
    const { row, mend } = answer
    this.#tried++
    this.mends.push(mend)

    // The same refusal twice means that the last mend may have been needless. Ids and positions differ each time.
    const words = (debugRecordOf(error)?.said ?? '').replaceAll(/[\w-]*\d[\w-]{2,}/g, '')
    if (words === this.#previous?.words)
      this.#found = this.#found.filter((found) => found.mend !== this.#previous?.mend)
    this.#previous = row.is_lossless ? undefined : { words, mend }
    const scope = row.scope ? scopeOf(row, await inspectUnmended(attempt), mend.value) : ''
    if (scope !== undefined && row.keep !== 'never')
      this.#found.push({ mend: Object.assign(mend, { scope }), in_memory: row.keep === 'memory' })
    return undefined
  }

  async suggest(attempt: WrittenAttempt, error: ModelbayError): Promise<Suggestion | undefined> {
    const answer = await this.#answer(
      MENDS.filter((row) => !row.in_test),
      attempt,
      error,
    )
    return answer && 'mend' in answer ? suggestionOf(answer.mend, attempt.endpoint.options) : undefined
  }

  /** Call it once a request has succeeded. */
  takeProven(): ProvenMend[] {
    return this.#found.splice(0)
  }

  /** The first mend that changes the request. An error means that it would lose a file of the user's newest turn. */
  async #answer(
    rows: MendRow[],
    attempt: WrittenAttempt,
    error: ModelbayError,
  ): Promise<{ row: MendRow; mend: Mend } | ModelbayError | undefined> {
    const refusal = await this.#refusalOf(attempt, error)
    if (refusal.code === 'MODEL_UPSTREAM_ERROR' && !REFUSING.test(refusal.said)) return undefined
    let identity: string | undefined
    for (const row of rows) {
      for (const value of valuesFor(row, refusal)) {
        const mend = { name: row.name, option: row.option, value, scope: '' }
        if (row.only_in_test) return { row, mend }
        this.#refused.add((identity ??= identityOf(attempt.sent)))
        try {
          if (!this.#refused.has(identityOf(await attempt.writeWith([...this.mends, mend])))) return { row, mend }
        } catch (thrown) {
          if (!(thrown instanceof ModelbayError)) throw thrown
          if (thrown.code === 'MODEL_CANCELLED') return thrown
          // The error keeps the endpoint's message. Any other error means that the request is too malformed to be
          // changed.
          if (thrown.details.params?.kind && error instanceof EndpointError)
            return new EndpointError(thrown.code, thrown.details, error.debug, error.body)
        }
      }
    }
    return undefined
  }

  async #refusalOf({ endpoint, sender, sent }: WrittenAttempt, error: ModelbayError): Promise<Refusal> {
    const { protocol, model } = endpoint
    const format = await protocol.loadBodyFormat()
    const own = endpoint.options as JsonObject
    const said = debugRecordOf(error)?.said ?? ''
    return {
      ...sent,
      format,
      protocol,
      sender,
      own,
      code: error.code,
      // A model's id may hold such words as "thinking" or "vision".
      said: /[-/:]/.test(model) ? said.replaceAll(model, 'model') : said,
      temperature: this.#temperature,
      options: this.mends.reduce((options, mend) => withMend(options, mend), own),
      attachments: () => attachmentsIn(format.turnsOf(sent.body), format),
    }
  }
}

/** The usual hint blames the model's options, which would mislead where a caller's tool is at fault. */
function diagnosed({ sender, sent }: WrittenAttempt, error: ModelbayError): ModelbayError {
  if (sender === 'test' || !sent.body.tools || error.details.reason || !(error instanceof EndpointError)) return error
  if (!error.refuses(ABOUT_A_SCHEMA) || !error.refuses(/tool|function/i)) return error
  return new EndpointError(error.code, { ...error.details, reason: 'tool_schema_refused' }, error.debug, error.body)
}

function valuesFor(row: MendRow, refusal: Refusal): readonly MendValue[] {
  const { said, code, protocol, sender, own } = refusal
  const isOffered = NOT_OPTIONS.has(row.option) || Object.hasOwn(protocol.options, row.option)
  if (!isOffered || (code === 'MODEL_CONTEXT_TOO_LONG' && !row.answers_overflow)) return []
  if (!row.refusal.test(said) || row.unless?.test(said)) return []
  if (sender !== 'test' && row.overrides?.(refusal)) return []
  const values = typeof row.values === 'function' ? row.values(refusal) : row.values
  // A call adds to the user's lists, and never sets one of the user's options to anything else.
  return values.filter((value) =>
    typeof value === 'object' ? value.length > 0 : sender === 'test' || (own[row.option] ?? value) === value,
  )
}

function scopeOf(row: MendRow, request: Inspected, value: MendValue): string | undefined {
  const circumstances = row.scope?.(request, value)
  return circumstances === undefined || circumstances === ''
    ? circumstances
    : fingerprintOf(JSON.stringify(circumstances))
}

async function inspectUnmended({ endpoint, writeWith }: Writable): Promise<Inspected> {
  return { ...(await writeWith([])), format: await endpoint.protocol.loadBodyFormat() }
}

function identityOf({ body, headers, stream }: WrittenRequest): string {
  return fingerprintOf(JSON.stringify([body, headers, stream]))
}
