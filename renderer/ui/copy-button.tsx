import { useMutation } from '@tanstack/react-query'
import { Check, CircleX, Copy } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from './button.tsx'

const ICONS = { idle: Copy, pending: Copy, success: Check, error: CircleX }

export function CopyButton({ label, text }: { label: string; text: string }): ReactNode {
  const { t } = useTranslation()
  const { mutate, reset, status } = useMutation({ mutationFn: () => navigator.clipboard.writeText(text) })
  return (
    <Button
      variant="ghost"
      icon={ICONS[status]}
      aria-label={status === 'success' || status === 'error' ? t(`common.copy.${status}`) : label}
      onClick={() => mutate()}
      onBlur={reset}
      onPointerLeave={reset}
    />
  )
}
