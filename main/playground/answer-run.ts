import type { CallProgress } from '#main/client/call-recorder.ts'
import { failoversIn } from '#main/client/failovers.ts'
import { addAbortListener } from 'node:events'
import type { JsonReply } from '#main/client/ask-for-json.ts'
import { substitutionsIn } from '#main/client/attachments.ts'
import type { CallOptions, Client, Target } from '#main/client/client.ts'
import type { RunnableTool } from '#main/client/run-tools.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { totalCost } from '#shared/costs.ts'
import { asModelbayError, invalidInput, ModelbayError } from '#shared/errors.ts'
import type { RouteView } from '#shared/fleet.ts'
import { foldEvent } from '#shared/fold.ts'
import { parseJson } from '#shared/json.ts'
import {
  type AssistantBlock,
  type Message,
  type Reply,
  type StreamEvent,
  textOf,
  type ToolCallBlock,
} from '#shared/neutral.ts'
import type { Answer, ConversationEvent, Decision } from '#shared/playground.ts'
import { UsageMeter } from './usage-meter.ts'
import type { Plan } from './plan.ts'

export function newAnswer(identity: Pick<Answer, 'id' | 'model_name' | 'api_protocol' | 'substitutions'>): Answer {
  return {
    ...identity,
    status: 'running',
    messages: [],
    arriving: [],
    pending_calls: [],
    stop_reason: null,
    usage: null,
    first_token_ms: null,
    tokens_per_second: null,
    error: null,
    debug: null,
  }
}

export interface Prepared {
  answer: Answer
  plan: Plan
  /** The members, if a route is asked. The answer has the route's name until one of them answers. */
  members: RouteView['members']
}

export interface RunListener {
  /** Called synchronously with each change, so that no event falls between a snapshot and a subscription. */
  publish(event: ConversationEvent): void
  /** Called after each round, and at the end. */
  save(): void
}

/** One model answering one message, through all its rounds. */
export class AnswerRun {
  readonly #answer: Answer
  readonly #plan: Plan
  readonly #members: RouteView['members']
  readonly #listener: RunListener
  readonly #controller = new AbortController()
  readonly #meter = new UsageMeter()
  readonly #requests: RequestRecord[] = []
  #call: CallProgress | undefined
  #decisions: Decision[] = []
  #resume = (): void => {}

  constructor({ answer, plan, members }: Prepared, listener: RunListener) {
    this.#answer = copyOf(answer)
    this.#plan = plan
    this.#members = members
    this.#listener = listener
  }

  get answer(): Answer {
    return copyOf(this.#answer)
  }

  /** Never rejects: how it went is in the answer. */
  async run(client: Client, workspace: string): Promise<void> {
    try {
      const { stop_reason } = await this.#ask(client, {
        workspace,
        purpose: 'playground',
        model: { name: this.#answer.model_name },
        onRequest: (request) => {
          this.#requests.push(request)
          if (this.#plan.request.json) this.#meter.count(request)
          this.#noteFailover()
          this.#change({ cost: totalCost(this.#requests), ...(request.warnings && { warning: request.warnings }) })
        },
      })
      this.#change({ status: 'completed', stop_reason })
    } catch (thrown) {
      this.fail(thrown)
    }
    this.#listener.save()
  }

  /** Ends the answer, and keeps what has arrived. */
  fail(thrown: unknown): void {
    const error = asModelbayError(thrown)
    if (error.code === 'MODEL_CANCELLED') this.#change({ status: 'cancelled', pending_calls: [] })
    else
      this.#change({
        status: 'failed',
        pending_calls: [],
        error: error.toJSON(),
        debug: debugRecordOf(thrown),
        call_id: this.#call?.id,
      })
  }

  stop(): void {
    this.#controller.abort()
  }

  /** Resumes the answer once every tool call is decided. A call's first decision stands. */
  decide(decisions: Decision[]): void {
    const { status, pending_calls } = this.#answer
    if (status !== 'waiting') throw invalidInput('answer_id', 'nothing_to_decide')
    for (const { call_id, approved, result } of decisions) {
      const call = pending_calls.find(({ id }) => id === call_id)
      if (!call) throw invalidInput('answer_id', 'nothing_to_decide')
      if (approved && call.needs_result && result === undefined) throw invalidInput('decisions', 'decisions_incomplete')
    }
    const calls = pending_calls.map((call) => ({
      ...call,
      decision: call.decision ?? decisions.find(({ call_id }) => call_id === call.id),
    }))
    this.#decisions = calls.flatMap(({ decision }) => decision ?? [])
    if (this.#decisions.length < calls.length) return this.#change({ pending_calls: calls })
    this.#change({ status: 'running', pending_calls: [] })
    this.#resume()
  }

  /** Keeps a tool result that the user is typing. It is not published, since only a page that opens later needs it. */
  typeResult(call_id: string, typed: string): void {
    const { pending_calls } = this.#answer
    this.#answer.pending_calls = pending_calls.map((call) => (call.id === call_id ? { ...call, typed } : call))
  }

  async #ask(client: Client, target: Target): Promise<Reply> {
    const { request, built_in_tools, own_tools } = this.#plan
    const options: CallOptions = {
      signal: this.#controller.signal,
      onCall: (call) => (this.#call = call),
      onAdjusted: (adjustments) => {
        const all = [...(this.#answer.substitutions ?? []), ...substitutionsIn(adjustments)]
        this.#change({ substitutions: [...new Set(all)] })
      },
    }
    if (request.json) return this.#askForJson(client, target, options)
    const onEvent = (event: StreamEvent): void => this.#onEvent(event)
    const tools: RunnableTool[] = [
      ...built_in_tools,
      ...own_tools.map<RunnableTool>((tool) => ({
        ...tool,
        run: async (_, { call }) => this.#decisionOn(call)?.result ?? '',
      })),
    ]
    if (tools.length > 0) {
      const { reply } = await client.runTools(target, request, {
        ...options,
        tools,
        onEvent,
        approve: (calls, stopped) => this.#approve(calls, stopped),
        onStep: (message) => {
          this.#addMessage(message)
          this.#listener.save()
        },
      })
      return reply
    }
    const reply = await client.streamText(target, request, { ...options, onEvent })
    this.#addMessage({ role: 'assistant', content: reply.content })
    return reply
  }

  /** A reply that cannot be used stays in view until a better one comes. */
  async #askForJson(client: Client, target: Target, options: CallOptions): Promise<Reply> {
    const reply = await client.generateJson(target, this.#plan.request, {
      ...options,
      validator: this.#plan.validator,
      onUnusable: ({ content }, json_faults) => this.#change({ arriving: content, json_faults }),
    })
    this.#noteAnsweringMember(reply)
    delete this.#answer.json_faults
    this.#addMessage({ role: 'assistant', content: withoutProse(reply) })
    return reply
  }

  #noteFailover(): void {
    if (failoversIn(this.#requests.slice(-2)).length > 0)
      this.#change({ failed_over: failoversIn(this.#requests), call_id: this.#call?.id })
  }

  #onEvent(event: StreamEvent): void {
    this.#meter.note(event, performance.now())
    if (event.type === 'completed') this.#noteAnsweringMember(event.reply)
    if (!('index' in event)) return
    foldEvent(this.#answer.arriving, event)
    this.#listener.publish({ type: 'blocks', answer_id: this.#answer.id, events: [event] })
    if (this.#answer.first_token_ms !== this.#meter.reading.first_token_ms) this.#change({})
  }

  #noteAnsweringMember({ model_name }: Reply): void {
    const member = this.#members.find(({ name }) => name === model_name)
    if (member) this.#change({ model_name, api_protocol: member.api_protocol })
  }

  async #approve(calls: ToolCallBlock[], signal: AbortSignal): Promise<boolean[]> {
    const { promise, resolve, reject } = Promise.withResolvers<void>()
    const listener = addAbortListener(signal, () => reject(new ModelbayError('MODEL_CANCELLED')))
    const own = new Set(this.#plan.own_tools.map(({ name }) => name))
    this.#resume = resolve
    this.#change({
      status: 'waiting',
      pending_calls: calls.map(({ id, name }) => ({ id, needs_result: own.has(name) })),
    })
    await promise.finally(() => listener[Symbol.dispose]())
    return calls.map((call) => this.#decisionOn(call)?.approved === true)
  }

  #decisionOn({ id }: ToolCallBlock): Decision | undefined {
    return this.#decisions.find(({ call_id }) => call_id === id)
  }

  #addMessage(message: Message): void {
    this.#change({ messages: [...this.#answer.messages, message], arriving: [] })
  }

  #change(fields: Partial<Answer>): void {
    Object.assign(this.#answer, this.#meter.reading, fields)
    this.#listener.publish({ type: 'answer', answer: this.answer })
  }
}

function withoutProse({ content, object }: JsonReply<unknown>): AssistantBlock[] {
  if (parseJson(textOf(content)) !== undefined) return content
  return [...content.filter(({ type }) => type !== 'text'), { type: 'text', text: JSON.stringify(object, null, 2) }]
}

/** Only `arriving` is ever changed in place. */
function copyOf(answer: Answer): Answer {
  return { ...answer, arriving: [...answer.arriving] }
}
