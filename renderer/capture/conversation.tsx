import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { LongText } from '#renderer/playground/long-text.tsx'
import { Fold } from '#renderer/ui/fold.tsx'
import type { CaptureView } from '#shared/capture.ts'
import type { AssistantBlock, Message, UserBlock } from '#shared/neutral.ts'

/** An agent's history is long, and its end is what a call is about. */
const LATEST_MESSAGES = 6

function Block({ block }: { block: UserBlock | AssistantBlock }): ReactNode {
  const { t } = useTranslation()
  if (block.type === 'text' || block.type === 'refusal') return <LongText text={block.text} />
  if (block.type === 'opaque') return null
  const name = 'name' in block ? block.name : undefined
  const kind = block.type === 'tool_result' && block.is_error ? 'tool_error' : block.type
  return (
    <div className="border-l-2 pl-2 text-xs/5">
      <p className="wrap-anywhere text-muted">
        {t(`capture.blocks.${kind}`)} <code className="text-ink">{name}</code>
      </p>
      {block.type === 'reasoning' && <LongText text={block.text} />}
      {block.type === 'search' && <LongText text={block.queries.join('\n')} />}
      {block.type === 'tool_call' && <LongText text={JSON.stringify(block.input, null, 2)} />}
      {block.type === 'tool_result' && block.content.map((inner, at) => <Block key={at} block={inner} />)}
    </div>
  )
}

function MessageBlocks({ speaker, content }: { speaker: string; content: Message['content'] }): ReactNode {
  return (
    <div className="space-y-1">
      <p className="text-xs font-medium text-muted">{speaker}</p>
      {content.map((block, at) => (
        <Block key={at} block={block} />
      ))}
    </div>
  )
}

/** All of it is plain text: nothing that was captured is drawn as Markdown, or loaded. */
export function Conversation({ conversation, answer }: Pick<CaptureView, 'conversation' | 'answer'>): ReactNode {
  const { t } = useTranslation()
  const { tools = [], system, messages = [] } = conversation ?? {}
  const earlier = messages.slice(0, -LATEST_MESSAGES)
  const show = (some: Message[]): ReactNode =>
    some.map(({ role, content }, at) => (
      <MessageBlocks key={at} speaker={t(`capture.roles.${role}`)} content={content} />
    ))
  return (
    <div className="space-y-3">
      {!conversation && <p className="text-muted">{t('capture.unreadable')}</p>}
      {tools.length > 0 && (
        <Fold summary={t('capture.tools', { count: tools.length })}>
          <LongText text={tools.map(({ name }) => name).join(', ')} />
        </Fold>
      )}
      {system && (
        <Fold summary={t('capture.roles.system')}>
          <LongText text={system} />
        </Fold>
      )}
      {earlier.length > 0 && (
        <Fold summary={t('capture.earlier', { count: earlier.length })}>
          <div className="space-y-3">{show(earlier)}</div>
        </Fold>
      )}
      {show(messages.slice(-LATEST_MESSAGES))}
      {answer.length > 0 && <MessageBlocks speaker={t('capture.roles.reply')} content={answer} />}
    </div>
  )
}
