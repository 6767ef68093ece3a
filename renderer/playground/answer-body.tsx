import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { callsHref } from '#renderer/activity/address.ts'
import { api } from '#renderer/transport.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { DebugEntry, DebugFold } from '#renderer/verification/debug-fold.tsx'
import type { AssistantBlock, ToolResultBlock } from '#shared/neutral.ts'
import type { Answer, Decision } from '#shared/playground.ts'
import { JsonFaults } from './json-faults.tsx'
import { LongText } from './long-text.tsx'
import { Code, Markdown } from './markdown.tsx'
import { SearchView } from './search-view.tsx'
import { Approval, ToolCall } from './tool-call.tsx'

/** Markdown would eat a JSON reply's escapes and indentation. */
const BEGINS_AS_JSON = /^\s*\{\s*["}]/

interface AnswerTarget {
  workspace: string
  id: string
  answer_id: string
}

/** The model's turns. A turn keeps its position when it finishes, so nothing is drawn afresh. */
function roundsOf({ messages, arriving }: Answer): { blocks: AssistantBlock[]; results: ToolResultBlock[] }[] {
  const finished = messages.flatMap((message, index) => {
    if (message.role === 'user') return []
    const results = messages[index + 1]?.content.filter((block) => block.type === 'tool_result') ?? []
    return [{ blocks: message.content, results }]
  })
  return [...finished, { blocks: arriving, results: [] }]
}

function Reasoning({ text, live }: { text: string; live: boolean }): ReactNode {
  const { t } = useTranslation()
  return (
    <Fold
      summary={t(live ? 'playground.thinking' : 'reply.reasoning')}
      className="my-1 w-fit text-sm text-muted hover:text-ink"
    >
      <div className="my-1 ml-1.5 border-l-2 pl-3 text-sm text-muted">
        <LongText text={text} />
      </div>
    </Fold>
  )
}

export function AnswerBody({ answer, target }: { answer: Answer; target: AnswerTarget }): ReactNode {
  const { t } = useTranslation()
  const pending = answer.status === 'waiting' ? answer.pending_calls : []
  const send = useMutation({
    mutationFn: (decision: Decision) => api.playground.decide({ ...target, decisions: [decision] }),
  })
  // One at a time, so that the last text is also the last to arrive.
  const keep = useMutation({
    scope: { id: target.answer_id },
    mutationFn: (typed: { call_id: string; text: string }) => api.playground.typeResult({ ...target, ...typed }),
  })

  function draw(block: AssistantBlock, results: ToolResultBlock[]): ReactNode {
    if (block.type === 'search') return <SearchView search={block} />
    // A search is drawn from its own block.
    if (block.type === 'opaque' && block.native.data.type === 'web_search_call') return null
    if (block.type === 'opaque' && block.media)
      return <Notice tone="info">{t(`playground.media.${block.media}`)}</Notice>
    if (block.type === 'opaque') return <p className="my-1 text-xs text-muted">{t('playground.opaque')}</p>
    if (block.type === 'tool_call') {
      const result = results.find(({ tool_call_id }) => tool_call_id === block.id)
      const asked = !result && pending.find(({ id }) => id === block.id)
      return (
        <ToolCall call={block} result={result}>
          {asked && (
            <Approval
              call={asked}
              onType={(text) => keep.mutate({ call_id: block.id, text })}
              onDecide={(decision) => send.mutate({ ...decision, call_id: block.id })}
            />
          )}
        </ToolCall>
      )
    }
    const { type, text } = block
    if (!text) return null
    const growing = answer.status === 'running' && block === answer.arriving.at(-1)
    if (type === 'reasoning') return <Reasoning text={text} live={growing} />
    if (type === 'text' && answer.json_faults) return <Code language="" source={text} growing={false} />
    if (type === 'text' && BEGINS_AS_JSON.test(text)) return <Code language="json" source={text} growing={growing} />
    if (type === 'text') return <Markdown text={text} growing={growing} />
    return (
      <Notice tone="warn" title={t('playground.refusal')}>
        <LongText text={text} />
      </Notice>
    )
  }

  const failed = answer.status === 'failed'
  const callLink = answer.call_id && (
    <a
      href={callsHref({ call: answer.call_id })}
      className="whitespace-nowrap text-accent underline underline-offset-2"
    >
      {t('playground.seeCall')}
    </a>
  )
  return (
    <>
      <div aria-busy={answer.status === 'running'} className="text-[14px]/6">
        {roundsOf(answer).flatMap(({ blocks, results }, round) =>
          blocks.map((block, index) => <div key={`${round}.${index}`}>{block && draw(block, results)}</div>),
        )}
      </div>
      <div className="mt-2 space-y-2 empty:hidden">
        {answer.json_faults && <JsonFaults faults={answer.json_faults} />}
        {answer.substitutions?.map((substitution) => (
          <Notice key={substitution} tone="info">
            {t(`playground.substitution.${substitution}`)}
          </Notice>
        ))}
        {answer.warning && <Notice tone="warn">{t(`activity.warning.${answer.warning}`)}</Notice>}
        {answer.failed_over && (
          <Notice tone="info" action={!failed && callLink}>
            {answer.failed_over.map(({ model_name, error_code }) => (
              <p key={model_name}>
                {t('playground.failedOver', { name: model_name, why: t(`errors.${error_code}.message`) })}
              </p>
            ))}
          </Notice>
        )}
        <ErrorNotice error={send.error ?? (failed && answer.error)} action={!send.error && callLink} />
        {failed && answer.debug && (
          <DebugFold>
            <DebugEntry record={answer.debug} />
          </DebugFold>
        )}
      </div>
    </>
  )
}
