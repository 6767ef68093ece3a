import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import wording from '#locales/en/activity.json'

type Worded = keyof typeof wording.adjustments

/** Each protocol has its own name for the stop sequences. */
const STOP = /(?:^|\.)stop(?:_s|S)equences$/

const isWorded = (name: string): name is Worded => name !== 'other' && Object.hasOwn(wording.adjustments, name)

/** `adjusted` is a row's comma-separated list of mends and of the fields that were left out or changed. */
export function Adjustments({ adjusted }: { adjusted: string }): ReactNode {
  const { t } = useTranslation()
  const names = adjusted.split(',').map((name) => (STOP.test(name) ? 'stop' : name))
  const fields = [...new Set(names)].filter((name) => !isWorded(name))
  return (
    <ul
      aria-label={t('activity.field.adjusted')}
      className="list-disc space-y-0.5 pl-4 wrap-anywhere marker:text-muted"
    >
      {[...new Set(names.filter(isWorded))].map((name) => (
        <li key={name}>{t(`activity.adjustments.${name}`)}</li>
      ))}
      {fields.length > 0 && (
        <li>
          {t('activity.adjustments.other')} <code className="text-xs">{fields.join(', ')}</code>
        </li>
      )}
    </ul>
  )
}
