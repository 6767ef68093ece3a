import { startTransition, useEffect, useState } from 'react'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { foldEvent } from '#shared/fold.ts'
import type { Answer, Conversation, ConversationEvent } from '#shared/playground.ts'

const RECONNECT_MS = 1000

/** Other turns and answers keep their identity, so that they are not drawn again. */
function withAnswer(conversation: Conversation, id: string, change: (answer: Answer) => Answer): Conversation {
  const turns = conversation.turns.map((turn) => {
    const index = turn.answers.findIndex((answer) => answer.id === id)
    const answer = turn.answers[index]
    return answer ? { ...turn, answers: turn.answers.with(index, change(answer)) } : turn
  })
  return { ...conversation, turns }
}

function apply(conversation: Conversation | null, event: ConversationEvent): Conversation | null {
  if (event.type === 'conversation') return event.conversation
  if (!conversation || event.type === 'deleted') return null
  if (event.type === 'details') return { ...conversation, title: event.title, setup: event.setup }
  if (event.type === 'answer') return withAnswer(conversation, event.answer.id, () => event.answer)
  if (event.type === 'turn') {
    const { turns } = conversation
    const index = turns.findIndex(({ id }) => id === event.turn.id)
    return { ...conversation, turns: index === -1 ? [...turns, event.turn] : turns.with(index, event.turn) }
  }
  return withAnswer(conversation, event.answer_id, (answer) => {
    const arriving = [...answer.arriving]
    for (const blockEvent of event.events) foldEvent(arriving, blockEvent)
    return { ...answer, arriving }
  })
}

interface Watched {
  conversation: Conversation | null
  deleted: boolean
  error: unknown
}

/** Follows a conversation in the core, where its replies run on whether or not a page is watching. */
export function useConversation(id: string): Watched {
  const workspace = useWorkspace()
  const [watched, setWatched] = useState<Watched>({ conversation: null, deleted: false, error: null })

  useEffect(() => {
    const leaving = new AbortController()
    const { signal } = leaving
    async function watch(): Promise<void> {
      while (!signal.aborted) {
        try {
          for await (const event of await api.playground.watch({ workspace, id }, { signal })) {
            const deleted = event.type === 'deleted'
            // As a transition, drawing yields to typing and to the next frame.
            startTransition(() =>
              setWatched(({ conversation }) => ({ conversation: apply(conversation, event), deleted, error: null })),
            )
            if (deleted) return
          }
        } catch (error) {
          if (errorInfoOf(error)) return setWatched({ conversation: null, deleted: false, error })
        }
        await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS))
      }
    }
    void watch()
    return () => leaving.abort()
  }, [workspace, id])

  return watched
}
