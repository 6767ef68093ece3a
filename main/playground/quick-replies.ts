import type { Client } from '#main/client/client.ts'
import type { Changes } from '#main/events/changes.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { RequestRecord } from '#shared/activity.ts'
import type { QuickReply } from '#shared/contract.ts'
import { totalCost } from '#shared/costs.ts'
import { foldEvent } from '#shared/fold.ts'
import { type StreamEvent, userMessage } from '#shared/neutral.ts'

/** Each model's latest reply to a single prompt. It streams here rather than in a page, so a reload keeps it. */
export class QuickReplies {
  readonly #client: Client
  readonly #changes: Changes
  readonly #byModel = new Map<string, { state: QuickReply; controller: AbortController }>()

  constructor(client: Client, changes: Changes) {
    this.#client = client
    this.#changes = changes
  }

  get(workspace: string, id: string): QuickReply | null {
    return this.#byModel.get(`${id} ${workspace}`)?.state ?? null
  }

  start(workspace: string, id: string, prompt: string): void {
    this.stop(workspace, id)
    const state: QuickReply = { prompt, status: 'running', content: [], reply: null, error: null, debug: null }
    const controller = new AbortController()
    this.#byModel.set(`${id} ${workspace}`, { state, controller })
    const onEvent = (event: StreamEvent): void => {
      foldEvent(state.content, event)
      if ('reply' in event)
        Object.assign(state, { status: event.type, reply: event.reply, content: event.reply.content })
      if (event.type === 'failed') state.error = event.error
      this.#changes.announce('replies')
    }
    const requests: RequestRecord[] = []
    const onRequest = (request: RequestRecord): void => {
      requests.push(request)
      state.cost = totalCost(requests)
    }
    this.#client
      .streamText(
        { workspace, purpose: 'playground', model: { id }, onRequest },
        { messages: [userMessage(prompt)] },
        { signal: controller.signal, onEvent },
      )
      .catch((thrown: unknown) => {
        state.debug = debugRecordOf(thrown)
        this.#changes.announce('replies')
      })
  }

  stop(workspace: string, id: string): void {
    this.#byModel.get(`${id} ${workspace}`)?.controller.abort()
  }
}
