import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ConfirmDialog } from '#renderer/ui/confirm-dialog.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { ChoiceOptions } from './choice-options.tsx'
import type { NewToken } from './queries.ts'

interface CreateTokenProps {
  onCreated: (token: NewToken) => void
  onClose: () => void
}

export function CreateTokenDialog({ onCreated, onClose }: CreateTokenProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const [name, setName] = useState('')
  const [fallback, setFallback] = useState('')
  const [origins, setOrigins] = useState('')
  const create = useMutation({
    mutationFn: () =>
      api.gateway.createToken({
        workspace,
        name: name.trim(),
        fallback: fallback || undefined,
        origins: origins.match(/[^\s,，]+/g) ?? [],
      }),
    onSuccess(token) {
      onCreated(token)
      onClose()
    },
  })
  const errorAt = (field: string): string | false =>
    errorInfoOf(create.error)?.field === field && word(create.error).hint
  const notReady = create.isPending ? t('common.working') : !name.trim() && t('gateway.create.needsName')
  return (
    <Dialog title={t('gateway.tokens.new')} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => create.mutate()}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={notReady}>
              {t('gateway.create.submit')}
            </Button>
          </>
        }
      >
        <Field label={t('gateway.create.name')} help={t('gateway.create.nameHelp')} error={errorAt('name')}>
          {(control) => (
            <Input
              {...control}
              placeholder="claude-code"
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          )}
        </Field>
        <Field label={t('gateway.create.fallback')} help={t('gateway.create.fallbackHelp')}>
          {(control) => (
            <Select {...control} value={fallback} onChange={(event) => setFallback(event.target.value)}>
              <option value="">{t('gateway.create.none')}</option>
              <ChoiceOptions />
            </Select>
          )}
        </Field>
        <Field label={t('gateway.create.origins')} help={t('gateway.create.originsHelp')} error={errorAt('origins')}>
          {(control) => (
            <Input
              {...control}
              placeholder="https://chat.example"
              value={origins}
              onChange={(event) => setOrigins(event.target.value)}
            />
          )}
        </Field>
        {!errorAt('name') && !errorAt('origins') && <ErrorNotice error={create.error} />}
      </DialogForm>
    </Dialog>
  )
}

export function RevokeTokenDialog({ name, onClose }: { name: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const revoke = useMutation({
    mutationFn: () => api.gateway.revokeToken({ workspace, name }),
    onSuccess: onClose,
  })
  return (
    <ConfirmDialog
      title={t('gateway.revoke.title', { name })}
      text={t('gateway.revoke.text')}
      submit={t('gateway.revoke.submit')}
      action={revoke}
      onConfirm={revoke.mutate}
      onClose={onClose}
    />
  )
}
