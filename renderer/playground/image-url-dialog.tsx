import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useClosing } from '#renderer/core/use-closing.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { AttachedImage } from '#shared/playground.ts'

export function ImageUrlDialog(props: { onFetched: (image: AttachedImage) => void; onClose: () => void }): ReactNode {
  const { onFetched, onClose } = props
  const { t } = useTranslation()
  const [url, setUrl] = useState('')
  const closing = useClosing()
  const { mutate, isPending, error } = useMutation({
    mutationFn: () => api.playground.fetchImage({ url: url.trim() }, { signal: closing() }),
  })
  const blocked = isPending ? t('playground.image.fetching') : !url.trim() && t('playground.image.needsUrl')
  return (
    <Dialog title={t('playground.image.fromUrl')} shape="alert" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => mutate(undefined, { onSuccess: onFetched })}
        status={isPending && <Status {...BUSY}>{t('playground.image.fetching')}</Status>}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={blocked}>
              {t('playground.image.fetch')}
            </Button>
          </>
        }
      >
        <Field label={t('playground.image.url')} help={t('playground.image.urlHelp')}>
          {(control) => <Input {...control} value={url} onChange={(event) => setUrl(event.target.value)} />}
        </Field>
        <ErrorNotice error={error} />
      </DialogForm>
    </Dialog>
  )
}
