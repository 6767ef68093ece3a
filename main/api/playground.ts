import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { playgroundContract } from '#shared/playground.ts'

export function playgroundRouter({ playground }: App): Router<typeof playgroundContract, Record<never, never>> {
  const on = implement(playgroundContract)
  return {
    list: on.list.handler(({ input }) => playground.list(input.workspace)),
    watch: on.watch.handler(({ input, signal }) => playground.watch(input, signal)),
    send: on.send.handler(({ input }) => playground.send(input)),
    retry: on.retry.handler(({ input }) => playground.retry(input, input.answer_id)),
    stop: on.stop.handler(({ input }) => playground.stop(input, input.answer_id)),
    decide: on.decide.handler(({ input }) => playground.decide(input, input.answer_id, input.decisions)),
    remove: on.remove.handler(({ input }) => playground.remove(input)),
    fetchImage: on.fetchImage.handler(({ input, signal }) => playground.fetchImage(input.url, signal)),
  }
}
