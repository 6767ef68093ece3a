import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf, isStaleLink, isStoreRefusal } from '#renderer/core/error-info.ts'
import { Notice } from './notice.tsx'

/** Words any failure in the window's language: what happened, and the remedy. */
export function useErrorWording(): (failure: unknown) => { message: string; hint: string } {
  const { t } = useTranslation()
  return (failure) => {
    if (isStaleLink(failure)) return { message: t('common.staleLink.message'), hint: t('common.staleLink.hint') }
    const error = errorInfoOf(failure)
    if (!error) return { message: t('common.unreachable.message'), hint: t('common.unreachable.hint') }
    // The core's remedy for a refused store names commands, and the window has a button.
    const usualHint = isStoreRefusal(error) ? `backups.refused.${error.code}` : `errors.${error.code}.hint`
    const hintKey = error.reason ? `reasons.${error.reason}` : usualHint
    return {
      message: t(`errors.${error.code}.message`),
      hint: t(hintKey, { defaultValue: error.hint, replace: error.params }),
    }
  }
}

export function ErrorNotice({ error, action }: { error: unknown; action?: ReactNode }): ReactNode {
  const word = useErrorWording()
  if (!error) return null
  const { message, hint } = word(error)
  // "The input is invalid" adds nothing to a reason that says what is wrong.
  const { code, reason } = errorInfoOf(error) ?? {}
  return (
    <Notice tone="bad" title={code === 'INPUT_INVALID' && reason ? undefined : message} action={action}>
      {hint}
    </Notice>
  )
}
