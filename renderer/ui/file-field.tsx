import { useMutation } from '@tanstack/react-query'
import { FolderOpen } from 'lucide-react'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { type ChosenFile, upload, withJournals } from '#renderer/core/file-exchange.ts'
import { useClosing } from '#renderer/core/use-closing.ts'
import { Button } from './button.tsx'
import { Input } from './controls.tsx'
import { useErrorWording } from './error-notice.tsx'
import { Field } from './field.tsx'
import { PathField, useHasPaths } from './path-field.tsx'

const NO_FILE: ChosenFile = { path: '', name: '' }

/** An upload lasts until another file takes its place, or the component that holds it goes. */
export function useChosenFile(): [ChosenFile, (file: ChosenFile) => void] {
  const [file, setFile] = useState(NO_FILE)
  useEffect(() => file.release, [file])
  return [file, setFile]
}

interface FileFieldProps {
  label: string
  /** For an upload, in place of the usual note about databases. */
  help?: string
  value: ChosenFile
  onChange: (file: ChosenFile) => void
}

/** Such a file is not a database, so it needs no advice about a -wal file. */
const TEXT_FILE = /\.(jsonc?|ya?ml|toml)$/i

/** A file for the core to read: a path on the desktop, and an upload in a browser. */
export function FileField(props: FileFieldProps): ReactNode {
  const { label, value, onChange } = props
  return useHasPaths() ? (
    <PathField
      label={label}
      purpose="open"
      value={value.name}
      onChange={(name) => onChange({ name, path: name.trim() })}
    />
  ) : (
    <UploadField {...props} />
  )
}

function UploadField({ label, help, value, onChange }: FileFieldProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const picker = useRef<HTMLInputElement>(null)
  const closing = useClosing()
  const [tookSeveral, setTookSeveral] = useState(false)
  const send = useMutation({
    mutationFn: (files: [File, ...File[]]) => upload(files, closing()),
    onSuccess: (file) => onChange(file),
  })
  const busy = send.isPending && t('files.uploading')

  function choose(): void {
    if (!busy) picker.current?.click()
  }

  function take(input: HTMLInputElement): void {
    const files = withJournals([...(input.files ?? [])])
    // Otherwise the same file, once edited, could not be chosen again.
    input.value = ''
    onChange(NO_FILE)
    setTookSeveral(!files)
    if (files) send.mutate(files)
  }

  return (
    <Field
      label={label}
      help={help ?? (TEXT_FILE.test(value.name) ? undefined : t('files.journal'))}
      error={tookSeveral ? t('files.oneOnly') : send.error && word(send.error).hint}
    >
      {(control) => (
        <div className="flex gap-2">
          <Input {...control} readOnly value={value.name} placeholder={busy || t('files.none')} onClick={choose} />
          <Button icon={FolderOpen} disabledReason={busy} onClick={choose}>
            {t('files.choose')}
          </Button>
          <input ref={picker} type="file" multiple hidden onChange={({ target }) => take(target)} />
        </div>
      )}
    </Field>
  )
}
