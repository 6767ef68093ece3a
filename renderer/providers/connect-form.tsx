import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import { useFormContext, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { type OfferedPreset, usePreview, useProtocols, useProviders } from '#renderer/core/queries.ts'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import { useClosing } from '#renderer/core/use-closing.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { AdvancedFold } from '#renderer/model-form/advanced-fields.tsx'
import { BaseUrlField, ProtocolField } from '#renderer/model-form/connection-fields.tsx'
import { fieldAtFault } from '#renderer/model-form/fault.ts'
import { FieldAtFault, FormField } from '#renderer/model-form/form-field.tsx'
import { HeaderFields } from '#renderer/model-form/header-fields.tsx'
import { KeyFields } from '#renderer/model-form/key-fields.tsx'
import { exampleUrl } from '#renderer/model-form/presets.ts'
import { type ConnectionValues, firstMissingField, protocolOf } from '#renderer/model-form/values.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import { KeyWantedRow, RemedyBox, SuggestionRow } from '#renderer/verification/remedies.tsx'
import type { ProtocolInfo } from '#shared/catalog.ts'
import { wantsKey } from '#shared/verification.ts'
import { newProviderOf, suggestedName } from './values.ts'

interface ConnectFormProps {
  source: string
  preset?: OfferedPreset
  leave: ReactNode
  /** `listed` is empty where the user goes on without the endpoint's list. */
  onConnected: (values: ConnectionValues, listed: string[]) => void
}

/** A new provider's URL and keys. Reading the endpoint's list of models is their first check. */
export function ConnectForm({ source, preset, leave, onConnected }: ConnectFormProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const providers = useProviders()
  const taken = providers.map(({ name }) => name)
  const { handleSubmit, getValues, setValue, setFocus } = useFormContext<ConnectionValues>()
  const [api_protocol, base_url, no_key] = useWatch<ConnectionValues, ['api_protocol', 'base_url', 'no_key']>({
    name: ['api_protocol', 'base_url', 'no_key'],
  })
  const protocol = protocolOf(useProtocols(), api_protocol)
  const preview = usePreview({ api_protocol, base_url, no_key, model: 'MODEL' })
  const atSameHost = providers.find(({ host }) => host === URL.parse(base_url.trim())?.host)
  const [initialFocus] = useState(() => firstMissingField(getValues()) ?? 'base_url')
  const element = useRef<HTMLFormElement>(null)
  useEffect(() => element.current?.querySelector<HTMLElement>(`[name=${initialFocus}]`)?.focus(), [initialFocus])

  const closing = useClosing()
  const list = useMutation({
    async mutationFn(values: ConnectionValues) {
      const provider = newProviderOf(values, preset, taken)
      return (await api.providers.discover({ workspace, provider }, { signal: closing() })).map(({ id }) => id)
    },
  })
  const connect = (): void =>
    void handleSubmit((values) => list.mutate(values, { onSuccess: (listed) => onConnected(values, listed) }))()

  const error = errorInfoOf(list.error)
  const field = error ? fieldAtFault(error, protocol) : undefined
  const isInputRefused = error?.code === 'MODEL_CONFIG_INVALID' || error?.code === 'MODEL_KEY_REQUIRED'
  const versioned = error?.code === 'MODEL_ENDPOINT_NOT_FOUND' && withUsualPath(base_url, protocol)
  const asksForKey = wantsKey({ key_status: no_key ? 'none' : 'set' }, error)

  return (
    <Form ref={element} noValidate className="flex min-h-0 flex-1 flex-col" onSubmit={connect}>
      <div className="flex-1 scroll-py-16 space-y-3.5 overflow-y-auto px-5 py-4">
        <FieldAtFault error={error} field={field} unprompted={!isInputRefused}>
          <div className="flex gap-3">
            <ProtocolField preset={preset} />
            <FormField name="name" label={t('form.name')} help={t('providers.connect.nameHelp')} className="w-2/5">
              {(control) => <Input {...control} placeholder={suggestedName(base_url, preset, taken)} />}
            </FormField>
          </div>
          <BaseUrlField example={exampleUrl(protocol, source)} preset={preset} preview={preview} />
          <KeyFields preset={preset} preview={preview} />
          {atSameHost && (
            <Notice tone="info">
              {t('providers.connect.twin', { name: atSameHost.name })}{' '}
              <a
                href={hrefOf(...providerRoute(atSameHost.id, 'more'))}
                className="text-accent underline underline-offset-2"
              >
                {t('providers.connect.addToTwin')}
              </a>
            </Notice>
          )}
          <AdvancedFold>
            <HeaderFields />
          </AdvancedFold>
        </FieldAtFault>
      </div>
      <div className="space-y-2 border-t px-5 py-3">
        {!field && <ErrorNotice error={list.error} />}
        {asksForKey && (
          <RemedyBox>
            <KeyWantedRow
              onEnterKey={() => {
                setValue('no_key', false)
                setFocus('key')
              }}
            />
          </RemedyBox>
        )}
        {versioned && (
          <RemedyBox>
            <SuggestionRow
              suggestion={{ reason: 'base_url', patch: { base_url: versioned } }}
              onApply={() => {
                setValue('base_url', versioned)
                connect()
              }}
            />
          </RemedyBox>
        )}
        <div className="flex items-center gap-2">
          <div className="flex-1">{leave}</div>
          <div role="status">{list.isPending && <Status {...BUSY}>{t('form.list.loading')}</Status>}</div>
          {error && !isInputRefused && (
            <Button onClick={() => void handleSubmit((values) => onConnected(values, []))()}>
              {t('providers.connect.withoutList')}
            </Button>
          )}
          <Button type="submit" variant="primary" disabledReason={list.isPending && t('form.list.loading')}>
            {t('providers.connect.submit')}
          </Button>
        </div>
      </div>
    </Form>
  )
}

/** The URL with the path that the protocol's Base URLs usually have, such as `/v1`, if it has no path at all. */
function withUsualPath(base_url: string, { example_base_url }: ProtocolInfo): string | false {
  const url = URL.parse(base_url.trim())
  const { pathname } = new URL(example_base_url)
  return url?.pathname === '/' && pathname !== '/' && url.origin + pathname + url.search
}
