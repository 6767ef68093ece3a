import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { BUSY, Status } from './status.tsx'

export function ProgressBar({ label, done, total }: { label: string; done: number; total: number }): ReactNode {
  return (
    <progress
      aria-label={label}
      value={done}
      max={total}
      className="h-1.5 w-32 appearance-none overflow-hidden rounded-full bg-line [&::-moz-progress-bar]:bg-solid [&::-webkit-progress-bar]:bg-line [&::-webkit-progress-value]:bg-solid"
    />
  )
}

/** Stands in the middle of a screen that is being read. */
export function Loading(): ReactNode {
  const { t } = useTranslation()
  return (
    <div role="status" className="m-auto">
      <Status {...BUSY}>{t('common.loading')}</Status>
    </div>
  )
}
