import { CircleDot } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { useCaptureAction, useCaptureState } from './queries.ts'

/** On every screen, for as long as prompts are being kept. */
export function CaptureBanner(): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const state = useCaptureState()
  const action = useCaptureAction()
  if (!state?.until) return null
  const values = { until: moment(state.until), token: state.token }
  return (
    <section aria-label={t('capture.title')} className="flex items-center gap-2 border-b bg-canvas px-4 py-1">
      <CircleDot size={14} className="text-bad" />
      <p className="min-w-0 flex-1 wrap-anywhere">
        {t(state.token === null ? 'capture.sign.all' : 'capture.sign.one', values)}
      </p>
      <ErrorNotice error={action.error} />
      <Button variant="ghost" onClick={() => action.mutate({ name: 'turnOff' })}>
        {t('capture.stop')}
      </Button>
    </section>
  )
}
