import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Notice } from '#renderer/ui/notice.tsx'

/** Why JSON mode could not use the reply above it. */
export function JsonFaults({ faults }: { faults: string[] }): ReactNode {
  const { t } = useTranslation()
  if (faults.length === 0) return <Notice tone="warn">{t('playground.jsonFault.noObject')}</Notice>
  return (
    <Notice tone="warn" title={t('playground.jsonFault.schema')}>
      {faults.map((fault, index) => (
        <p key={index} className="font-mono text-xs/5 wrap-anywhere">
          {fault}
        </p>
      ))}
    </Notice>
  )
}
