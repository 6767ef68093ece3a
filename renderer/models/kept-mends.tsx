import { useMutation, useQuery } from '@tanstack/react-query'
import { X } from 'lucide-react'
import { type ReactNode, useId, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { KeptMend } from '#shared/mends.ts'
import type { ModelPatch } from '#shared/models.ts'
import { valueOf } from '#shared/verification.ts'

interface KeptMendsProps {
  id: string
  /** Why no mend can be made permanent just now. */
  disabledReason?: string | false
  /** Tests the model with the patch, and saves it. */
  onApply: (patch: ModelPatch) => void
}

export function KeptMends({ id, disabledReason, onApply }: KeptMendsProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const section = useRef<HTMLElement>(null)
  const kept = useQuery({
    queryKey: ['models', workspace, id, 'mends'],
    queryFn: () => api.mends.list({ workspace, id }),
    gcTime: 0,
  })
  const clear = useMutation({
    mutationFn: (mend_id: string | undefined) => api.mends.clear({ workspace, id, mend_id }),
    // The button that has the focus is about to go.
    onSuccess: () => section.current?.parentElement?.focus({ preventScroll: true }),
  })
  function apply(patch: ModelPatch): void {
    onApply(patch)
    // The test's progress, and any failure, show at the top of the details.
    section.current?.parentElement?.scrollTo({ top: 0 })
  }
  const mends = kept.data ?? []
  if (mends.length === 0) return <ErrorNotice error={kept.error} />
  return (
    <section ref={section} aria-label={t('models.mends.title')} className="space-y-2">
      <div className="flex items-center justify-between gap-3">
        <h3 className="font-medium">{t('models.mends.title')}</h3>
        {mends.length > 1 && <Button onClick={() => clear.mutate(undefined)}>{t('models.mends.clearAll')}</Button>}
      </div>
      <p className="text-xs text-muted">{t('models.mends.intro')}</p>
      <ErrorNotice error={clear.error} />
      <ul className="divide-y rounded-lg border">
        {mends.map((mend) => (
          <MendRow
            key={mend.id}
            mend={mend}
            onClear={() => clear.mutate(mend.id)}
            disabledReason={disabledReason}
            onApply={apply}
          />
        ))}
      </ul>
    </section>
  )
}

function MendRow({
  mend,
  disabledReason,
  onApply,
  onClear,
}: Omit<KeptMendsProps, 'id'> & { mend: KeptMend; onClear: () => void }): ReactNode {
  const { t } = useTranslation()
  const sentence = useId()
  const moment = useFormat().moment(mend.kept_at)
  return (
    <li className="flex items-center gap-1 py-2 pr-1.5 pl-3">
      <div className="min-w-0 flex-1 pr-2 wrap-anywhere">
        <p id={sentence}>{t(`suggestions.${mend.reason}`, { value: valueOf(mend) })}</p>
        <p className="text-xs text-muted">
          {t(mend.is_narrow ? 'models.mends.sinceNarrow' : 'models.mends.since', { moment })}
        </p>
      </div>
      <Button aria-describedby={sentence} disabledReason={disabledReason} onClick={() => onApply(mend.patch)}>
        {t('models.mends.makePermanent')}
      </Button>
      <Button
        variant="ghost"
        icon={X}
        aria-label={t('models.mends.clear')}
        aria-describedby={sentence}
        onClick={onClear}
      />
    </li>
  )
}
