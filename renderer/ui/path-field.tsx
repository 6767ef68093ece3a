import { useMutation } from '@tanstack/react-query'
import { FolderOpen } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useAbout } from '#renderer/core/queries.ts'
import { api, IS_DESKTOP } from '#renderer/transport.ts'
import { Button } from './button.tsx'
import { Input } from './controls.tsx'
import { useErrorWording } from './error-notice.tsx'
import { Field } from './field.tsx'

/** Whether files are named by their paths, or else uploaded and downloaded. `about` fails while the store is refused. */
export function useHasPaths(): boolean {
  return useAbout().data?.has_file_dialog ?? IS_DESKTOP
}

interface PathFieldProps {
  label: string
  purpose: 'open' | 'save'
  /** What the system's dialog proposes for a new file. */
  suggestedName?: string
  value: string
  /** `isChosen` is true for a path from the system's dialog, which asks before it names a file to replace. */
  onChange: (path: string, isChosen: boolean) => void
  placeholder?: string
  error?: ReactNode
}

/** A file on the core's machine. It can be typed, or chosen in the system's dialog. */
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
  const choose = useMutation({
    mutationFn: () => api.files.choosePath({ purpose, name: suggestedName }),
    onSuccess: (path) => path && onChange(path, true),
  })
  return (
    <Field label={label} error={error || (choose.error && word(choose.error).message)}>
      {(control) => (
        <div className="flex gap-2">
          <Input
            {...control}
            value={value}
            placeholder={placeholder}
            onChange={({ target }) => onChange(target.value, false)}
          />
          <Button
            icon={FolderOpen}
            disabledReason={choose.isPending && t('files.choosing')}
            onClick={() => choose.mutate()}
          >
            {t('files.choose')}
          </Button>
        </div>
      )}
    </Field>
  )
}
