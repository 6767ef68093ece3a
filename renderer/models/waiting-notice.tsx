import { KeyRound } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { navigate, providerRoute } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ModelView } from '#shared/models.ts'

/** Leads through the providers whose models wait for a key, one at a time. */
export function WaitingNotice({ models }: { models: ModelView[] }): ReactNode {
  const { t } = useTranslation()
  const waiting = models.filter(({ supported, key_status }) => supported && key_status === 'missing')
  const [next] = waiting
  if (!next) return null
  const action = (
    <Button icon={KeyRound} onClick={() => navigate(...providerRoute(next.provider_id, 'edit'))}>
      <span className="max-w-56 truncate">{t('models.waiting.enter', { name: next.provider })}</span>
    </Button>
  )
  return (
    <div className="border-b p-3">
      <Notice tone="warn" title={t('models.waiting.title', { count: waiting.length })} action={action}>
        {t('models.waiting.text')}
      </Notice>
    </div>
  )
}
