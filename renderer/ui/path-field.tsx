import { useMutation } from '@tanstack/react-query'
import { FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useAbout } from '#renderer/core/queries.ts'
import { api } from '#renderer/transport.ts'
import { Button } from './button.tsx'
import { Input } from './controls.tsx'
import { useErrorWording } from './error-notice.tsx'
import { Field } from './field.tsx'

interface PathFieldProps {
  label: string
  purpose: 'open' | 'save'
  /** What the system's dialog proposes for a new file. */
  suggestedName?: string
  value: string
  onChange: (path: string) => void
  placeholder?: string
  error?: ReactNode
}

/** A file on the core's machine. It can always be typed, and chosen where the host has the system's dialog. */
export function PathField({
  label,
  purpose,
  suggestedName,
  value,
  onChange,
  placeholder,
  error,
}: PathFieldProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const hasDialog = useAbout().data?.has_file_dialog
  const choose = useMutation({
    mutationFn: () => api.files.choosePath({ purpose, name: suggestedName }),
    onSuccess: (path) => path && onChange(path),
  })
  return (
    <Field
      label={label}
      help={!hasDialog && t('files.help')}
      error={error || (choose.error && word(choose.error).message)}
    >
      {(control) => (
        <div className="flex gap-2">
          <Input
            {...control}
            value={value}
            placeholder={placeholder}
            onChange={({ target }) => onChange(target.value)}
          />
          {hasDialog && (
            <Button
              icon={FolderOpen}
              disabledReason={choose.isPending && t('files.choosing')}
              onClick={() => choose.mutate()}
            >
              {t('files.choose')}
            </Button>
          )}
        </div>
      )}
    </Field>
  )
}
