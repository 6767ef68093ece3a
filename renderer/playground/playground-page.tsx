import { MessageSquareOff } from 'lucide-react'
import { type ReactNode, Suspense, useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, redirect, useRoute } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import { Chat } from './chat.tsx'
import { ConversationList } from './conversation-list.tsx'
import { useConversation } from './use-conversation.ts'

function SavedChat({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const { conversation, deleted, error } = useConversation(id)
  useEffect(() => {
    if (deleted) redirect('playground')
  }, [deleted])
  if (!error) return <Chat id={id} conversation={conversation ?? undefined} />
  const { message, hint } = word(error)
  return (
    <EmptyState icon={MessageSquareOff} title={message} text={hint}>
      <Button variant="primary" onClick={() => navigate('playground')}>
        {t('playground.new')}
      </Button>
    </EmptyState>
  )
}

/** Unlike `decodeURIComponent`, this does not throw on a mistyped address. */
function decode(segment: string): string {
  return new URLSearchParams(`name=${segment.replaceAll(/[+&]/g, encodeURIComponent)}`).get('name') ?? ''
}

/** `#/playground`, `#/playground/new/<model name>` or `#/playground/<conversation id>`. */
export default function PlaygroundPage(): ReactNode {
  const { t } = useTranslation()
  const [, place, ...name] = useRoute()
  const id = place === 'new' ? undefined : place
  return (
    <div className="group/playground flex min-h-0 flex-1">
      <h1 className="sr-only">{t('playground.title')}</h1>
      <ConversationList openId={id} />
      <Suspense>{id ? <SavedChat key={id} id={id} /> : <Chat model={decode(name.join('/'))} />}</Suspense>
    </div>
  )
}
