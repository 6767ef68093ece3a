import { useMutation, useQuery } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocols } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { protocolOf } from '#renderer/model-form/values.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Loading } from '#renderer/ui/progress.tsx'
import type { ModelsToAdd, ProviderView } from '#shared/providers.ts'
import { startTest, useTestJob } from './jobs.ts'
import { ModelChoice } from './model-choice.tsx'

export function AddModelsDialog({ provider, onClose }: { provider: ProviderView; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { id, name, base_urls, key_count, models } = provider
  const protocols = useProtocols()
  const spoken = Object.keys(base_urls).flatMap((key) => protocols.filter((protocol) => protocol.id === key))
  const [protocol, setProtocol] = useState(spoken[0] ?? protocolOf(protocols))
  const earlier = useTestJob(id)
  const list = useQuery({
    queryKey: ['discover', workspace, id, protocol.id],
    queryFn: ({ signal }) => api.providers.discover({ workspace, id, api_protocol: protocol.id }, { signal }),
    gcTime: 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  })
  const add = useMutation({
    mutationFn: async (chosen: ModelsToAdd[]) =>
      startTest(workspace, await api.providers.addModels({ workspace, id, models: chosen }), earlier),
  })
  return (
    <Dialog title={t('providers.models.addTitle', { name })} shape="sheet" holdsInput onClose={onClose}>
      {spoken.length > 1 && (
        <Field label={t('form.protocol')} className="px-5 pt-4">
          {(control) => (
            <Select
              {...control}
              value={protocol.id}
              onChange={({ target }) => setProtocol(protocolOf(spoken, target.value))}
            >
              {spoken.map((offered) => (
                <option key={offered.id} value={offered.id}>
                  {offered.label}
                </option>
              ))}
            </Select>
          )}
        </Field>
      )}
      {/* A retry is pending too, but must not unmount the ids that were typed meanwhile. */}
      {!list.isFetched ? (
        <Loading />
      ) : (
        <ModelChoice
          key={protocol.id}
          listed={list.data?.map((model) => model.id) ?? []}
          present={models.filter(({ api_protocol }) => api_protocol === protocol.id).map(({ model }) => model)}
          protocol={protocol}
          keyCount={key_count}
          add={{ ...add, mutate: (chosen) => add.mutate(chosen, { onSuccess: onClose }) }}
          leave={
            <Button variant="ghost" onClick={onClose} className="-ml-3">
              {t('common.cancel')}
            </Button>
          }
        >
          {list.isPending && <Loading />}
          <ErrorNotice
            error={list.error}
            action={<Button onClick={() => void list.refetch()}>{t('common.retry')}</Button>}
          />
        </ModelChoice>
      )}
    </Dialog>
  )
}
