import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useState } from 'react'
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
import { Fold } from '#renderer/ui/fold.tsx'
import type { TokenView } from '#shared/gateway.ts'
import { TargetOptions } from './choice-options.tsx'
import { LimitFields } from './limit-fields.tsx'
import { MapFields } from './map-fields.tsx'
import type { NewToken } from './queries.ts'
import { changedSettings, type TokenValues, valuesOf } from './token-values.ts'

const LIMIT_FIELDS = new Set<unknown>(['budget', 'per', 'expires', 'models'])
const ADVANCED_FIELDS = new Set<unknown>(['maps', 'origins'])
const FIELDS = new Set(['name', 'fallback', ...LIMIT_FIELDS, ...ADVANCED_FIELDS])

interface TokenDialogProps {
  /** The one to edit. Without it, the dialog makes a new one. */
  token?: TokenView
  onCreated: (token: NewToken) => void
  onClose: () => void
}

export function TokenDialog({ token, onCreated, onClose }: TokenDialogProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const [before] = useState(() => valuesOf(token))
  const [values, setValues] = useState(before)
  const [showsLimits, setShowsLimits] = useState(token !== undefined)
  const [showsAdvanced, setShowsAdvanced] = useState(token !== undefined)
  const change = (changed: Partial<TokenValues>): void => setValues({ ...values, ...changed })
  const save = useMutation({
    async mutationFn() {
      const input = { workspace, name: values.name.trim(), ...changedSettings(before, values) }
      if (token) await api.gateway.editToken(input)
      else onCreated(await api.gateway.createToken(input))
    },
    onSuccess: onClose,
    onError(error) {
      const field = errorInfoOf(error)?.field
      if (LIMIT_FIELDS.has(field)) setShowsLimits(true)
      if (ADVANCED_FIELDS.has(field)) setShowsAdvanced(true)
    },
  })
  // The field at fault may have been scrolled out of sight.
  useEffect(() => {
    if (save.error) document.querySelector<HTMLElement>('[role=dialog] [aria-invalid=true]')?.focus()
  }, [save.error])
  const faulty = errorInfoOf(save.error)?.field
  const errorAt = (field: string): string | false => faulty === field && word(save.error).hint
  const isShownByField = FIELDS.has(faulty) && !(token && faulty === 'name')
  const notReady = save.isPending ? t('common.working') : !values.name.trim() && t('gateway.create.needsName')
  return (
    <Dialog
      title={token ? t('budgets.form.edit', { name: token.name }) : t('gateway.tokens.new')}
      shape="box"
      holdsInput
      onClose={onClose}
    >
      <DialogForm
        onSubmit={() => save.mutate()}
        notes={!isShownByField && <ErrorNotice error={save.error} />}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={notReady}>
              {t(token ? 'budgets.form.save' : 'gateway.create.submit')}
            </Button>
          </>
        }
      >
        {!token && (
          <Field label={t('gateway.create.name')} help={t('gateway.create.nameHelp')} error={errorAt('name')}>
            {(control) => (
              <Input
                {...control}
                placeholder="claude-code"
                value={values.name}
                onChange={(event) => change({ name: event.target.value })}
              />
            )}
          </Field>
        )}
        <Field label={t('gateway.create.fallback')} help={t('gateway.create.fallbackHelp')} error={errorAt('fallback')}>
          {(control) => (
            <Select {...control} value={values.fallback} onChange={(event) => change({ fallback: event.target.value })}>
              <option value="">{t('gateway.create.none')}</option>
              <TargetOptions present={before.fallback} kinds={['chat']} />
            </Select>
          )}
        </Field>
        <Fold summary={t('budgets.form.limits')} className="font-medium" state={[showsLimits, setShowsLimits]}>
          <LimitFields values={values} onChange={change} errorAt={errorAt} />
        </Fold>
        <Fold summary={t('form.advanced')} className="font-medium" state={[showsAdvanced, setShowsAdvanced]}>
          <div className="mt-3 space-y-4">
            <MapFields maps={values.maps} error={errorAt('maps')} onChange={(maps) => change({ maps })} />
            <Field
              label={t('gateway.create.origins')}
              help={t('gateway.create.originsHelp')}
              error={errorAt('origins')}
            >
              {(control) => (
                <Input
                  {...control}
                  placeholder="https://chat.example"
                  value={values.origins}
                  onChange={(event) => change({ origins: event.target.value })}
                />
              )}
            </Field>
          </div>
        </Fold>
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
