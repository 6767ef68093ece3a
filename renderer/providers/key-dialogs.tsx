import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { rememberProvider } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import type { CredentialInput } from '#shared/models.ts'
import type { ProviderView } from '#shared/providers.ts'
import { EditFrame } from './edit-frame.tsx'
import { useModelsOf } from './jobs.ts'
import { masked } from './key-status.tsx'
import { useProviderEdit } from './use-provider-edit.ts'

interface KeyDialogProps {
  provider: ProviderView
  /** From 1. */
  position: number
  onClose: () => void
}

/** Replaces the key at `position`, or adds one where the pool has none there. */
export function NewKeyDialog({ provider, position, onClose }: KeyDialogProps): ReactNode {
  const { t } = useTranslation()
  // It stays as it was on opening, so that a position that has become another key's is a conflict.
  const [{ id, key_hints, key_status, config_revision }] = useState(provider)
  const [key, setKey] = useState('')
  const edit = useProviderEdit(id, onClose)
  const action = position > key_hints.length ? 'add' : 'replace'
  const added: CredentialInput = key_status === 'set' ? { add_keys: [key] } : { keys: [key] }
  const change = action === 'add' ? added : { replace_key: { position, key } }
  const { hint } = useErrorWording()(edit.refusal)
  const isAboutKey = errorInfoOf(edit.refusal)?.code === 'MODEL_CONFIG_INVALID'
  return (
    <Dialog
      title={t(`keys.dialog.${action}.title`, { key: masked(key_hints[position - 1]) })}
      shape="box"
      holdsInput
      onClose={onClose}
    >
      <EditFrame
        edit={edit}
        affected={useModelsOf(id)}
        labels={{ tested: t(`keys.dialog.${action}.submit`), untested: t('form.save') }}
        incomplete={!key.trim() && t('keys.needKey')}
        onSubmit={(tested) => edit.send({ patch: { ...change, expected_revision: config_revision }, tested })}
        onClose={onClose}
      >
        <Field label={t('keys.newKey')} help={t('form.keyHelp')} error={isAboutKey && hint}>
          {(control) => (
            <Input {...control} type="password" value={key} onChange={(event) => setKey(event.target.value)} />
          )}
        </Field>
        {!isAboutKey && <ErrorNotice error={edit.refusal} />}
      </EditFrame>
    </Dialog>
  )
}

export function RemoveKeyDialog({ provider, position, onClose }: KeyDialogProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [opened] = useState(provider)
  const remove = useMutation({
    mutationFn: () => api.providers.removeKey({ workspace, id: provider.id, position }),
    onSuccess(saved) {
      rememberProvider(workspace, saved)
      onClose()
    },
  })
  return (
    <ConfirmDialog
      title={t('keys.removeTitle', { key: masked(opened.key_hints[position - 1]) })}
      text={t('keys.removeText', { name: provider.name })}
      submit={t('keys.remove')}
      action={remove}
      // The position may now be another key's.
      disabledReason={provider.config_revision !== opened.config_revision && t('keys.moved')}
      onConfirm={remove.mutate}
      onClose={onClose}
    />
  )
}
