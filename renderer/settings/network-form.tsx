import { useMutation } from '@tanstack/react-query'
import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox, Input, Select } from '#renderer/ui/controls.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { type NetworkChoices, type NetworkPatch, type NetworkView, PROXY_MODES } from '#shared/network.ts'
import { joinSentences } from '#shared/sentences.ts'
import { Row } from './section.tsx'

export const NETWORK_KEY = ['settings', 'network']

/** Only what the user has touched, so that another window's changes show through and survive. */
type Edits = Partial<NetworkChoices & { username: string; password: string; forget: boolean }>
type TextName = Exclude<keyof Edits, 'proxy_mode' | 'forget'>

const INPUT_AT_FAULT: Record<string, TextName> = {
  proxy_url: 'proxy_url',
  proxy_bypass: 'proxy_bypass',
  proxy_credentials: 'username',
  'proxy_credentials.username': 'username',
  'proxy_credentials.password': 'password',
  ca_file: 'ca_file',
}

function patchOf({ username = '', password = '', forget, ...choices }: Edits, saved: NetworkView): NetworkPatch {
  // The file is sent even when untouched, so that saving reads it again.
  const { proxy_mode = saved.proxy_mode, ca_file = saved.ca_file } = choices
  if (proxy_mode !== 'manual') return { proxy_mode, ca_file }
  if (!username && !password) return { ...choices, ca_file, ...(forget && { proxy_credentials: null }) }
  // A blank field keeps its saved half, unless the saved credentials are being removed.
  const typed = { ...(username && { username }), ...(password && { password }) }
  return { ...choices, ca_file, proxy_credentials: forget ? { username, password } : typed }
}

export function NetworkForm({ saved }: { saved: NetworkView }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const [edits, setEdits] = useState<Edits>({})
  const save = useMutation({
    mutationFn: () => api.network.update(patchOf(edits, saved)),
    onSuccess: (view) => queryClient.setQueryData(NETWORK_KEY, view),
  })
  const shown = { username: '', password: '', forget: false, ...saved, ...edits }
  const atFault = INPUT_AT_FAULT[errorInfoOf(save.error)?.field ?? '']
  const keepsCredentials = saved.has_proxy_credentials && !shown.forget
  const credentialsNote = t(keepsCredentials ? 'settings.network.sealed' : 'settings.network.optional')
  const trusted = saved.ca_file && t('settings.network.trusted', { total: saved.ca_certificate_count })

  // The field at fault may have scrolled out of sight.
  const inputAtFault = useRef<HTMLInputElement>(null)
  useEffect(() => inputAtFault.current?.focus(), [save.error])

  function edit(change: Edits): void {
    save.reset()
    setEdits({ ...edits, ...change })
  }

  const text = (name: TextName, input: ComponentProps<'input'>, help?: string): ReactNode => (
    <Field label={t(`settings.network.${name}`)} help={help} error={atFault === name && word(save.error).hint}>
      {(control) => (
        <Input
          {...control}
          {...input}
          ref={atFault === name ? inputAtFault : undefined}
          value={shown[name]}
          onChange={({ target }) => edit({ [name]: target.value })}
        />
      )}
    </Field>
  )

  return (
    <Form
      className="divide-y"
      onSubmit={() => {
        // An edit made meanwhile resets the mutation, which drops this callback and so keeps the edit.
        save.mutate(undefined, { onSuccess: () => setEdits({}) })
      }}
    >
      <Row label={t('settings.network.proxy_mode')} help={t(`settings.network.${shown.proxy_mode}Help`)}>
        {(labelId) => (
          <Select
            aria-labelledby={labelId}
            value={shown.proxy_mode}
            onChange={({ target }) => edit({ proxy_mode: PROXY_MODES[target.selectedIndex] })}
            className="w-48"
          >
            {PROXY_MODES.map((mode) => (
              <option key={mode} value={mode}>
                {t(`settings.network.${mode}`)}
              </option>
            ))}
          </Select>
        )}
      </Row>
      {shown.proxy_mode === 'manual' && (
        <div className="space-y-3 p-4">
          {text('proxy_url', { placeholder: 'http://127.0.0.1:7890' }, t('settings.network.urlHelp'))}
          <div className="grid grid-cols-2 gap-3">
            {text('username', { placeholder: credentialsNote })}
            {text('password', { placeholder: credentialsNote, type: 'password', autoComplete: 'new-password' })}
          </div>
          {saved.has_proxy_credentials && (
            <Checkbox checked={shown.forget} onChange={({ target }) => edit({ forget: target.checked })}>
              {t('settings.network.forget')}
            </Checkbox>
          )}
          {text('proxy_bypass', { placeholder: 'corp.example, 10.0.0.0/8' }, t('settings.network.bypassHelp'))}
        </div>
      )}
      <div className="space-y-3 p-4">
        {text(
          'ca_file',
          { placeholder: t('settings.network.optional') },
          joinSentences(t('settings.network.caHelp'), trusted),
        )}
        {saved.ca_file_lost && shown.ca_file === saved.ca_file && (
          <Notice tone="warn">{t('settings.network.caLost')}</Notice>
        )}
        {!atFault && <ErrorNotice error={save.error} />}
        <div className="flex items-center justify-end gap-3">
          <output className="text-muted">{save.isSuccess && t('settings.network.saved')}</output>
          <Button type="submit" disabledReason={save.isPending && t('settings.network.saving')}>
            {t('settings.network.save')}
          </Button>
        </div>
      </div>
    </Form>
  )
}
