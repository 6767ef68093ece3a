import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { callsHref } from '#renderer/activity/address.ts'
import { Notice } from '#renderer/ui/notice.tsx'
import type { PromptChange, PromptDifference } from '#shared/capture.ts'

function Difference({ section, path, shared, lead, ...sides }: PromptDifference): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <p>{t(`capture.change.in.${section}`, { path, percent: Math.floor(shared * 100) })}</p>
      <dl className="my-1 grid grid-cols-[auto_1fr] gap-x-3 gap-y-1 text-xs/5">
        {(['before', 'after'] as const).map((side) => (
          <div key={side} className="contents">
            <dt>{t(`capture.change.${side}`)}</dt>
            <dd className="font-mono whitespace-pre-wrap">
              {sides[side] === null ? t('capture.change.nothing') : lead}
              <mark className="bg-warn/15 text-ink">{sides[side]}</mark>
            </dd>
          </div>
        ))}
      </dl>
    </>
  )
}

export function PromptChangeNotice({ change }: { change: PromptChange }): ReactNode {
  const { t } = useTranslation()
  const compared = 'previous_call_id' in change ? change : undefined
  const isMiss = change.kind === 'changed' || compared?.is_other_model
  return (
    <Notice tone={isMiss ? 'warn' : 'info'} title={t('capture.change.title')}>
      {change.kind === 'changed' ? <Difference {...change} /> : <p>{t(`capture.change.${change.kind}`)}</p>}
      {compared?.is_other_model && <p>{t('capture.change.other_model')}</p>}
      {compared && (
        <a className="underline" href={callsHref({ call: compared.previous_call_id })}>
          {t('capture.change.open')}
        </a>
      )}
    </Notice>
  )
}
