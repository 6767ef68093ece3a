import { useMutation } from '@tanstack/react-query'
import { TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { queryClient } from '#renderer/core/queries.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Combobox } from '#renderer/ui/combobox.tsx'
import { CopyButton } from '#renderer/ui/copy-button.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Status } from '#renderer/ui/status.tsx'
import { CONTAINER_HOST } from '#shared/gateway.ts'
import { useGateway } from './queries.ts'

/** Opens the dialog that says where containers and WSL find the gateway. */
export function ContainerAccess(): ReactNode {
  const { t } = useTranslation()
  const [choosing, setChoosing] = useState(false)
  return (
    <>
      <Button variant="ghost" onClick={() => setChoosing(true)}>
        {t('gateway.containers.open')}
      </Button>
      {choosing && <AddressDialog onClose={() => setChoosing(false)} />}
    </>
  )
}

export function ExtraAddress(): ReactNode {
  const { t } = useTranslation()
  const { host_url, host_error } = useGateway()
  return (
    <>
      {host_url && (
        <Address label={t('gateway.containers.also')} copyLabel={t('gateway.containers.copyAlso')} url={host_url}>
          <Status tone="warn" icon={TriangleAlert}>
            {t('gateway.containers.unencrypted')}
          </Status>
        </Address>
      )}
      <ErrorNotice error={host_error} />
    </>
  )
}

interface AddressProps {
  label: string
  copyLabel: string
  url: string
  children?: ReactNode
}

function Address({ label, copyLabel, url, children }: AddressProps): ReactNode {
  return (
    <div className="flex min-w-0 items-center gap-1 whitespace-nowrap">
      <span className="mr-1 text-muted">{label}</span>
      <code className="truncate select-all">{url}</code>
      <CopyButton label={copyLabel} text={url} />
      {children}
    </div>
  )
}

function AddressDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const { port, host, addresses } = useGateway()
  const [typed, setTyped] = useState(host ?? '')
  const save = useMutation({
    mutationFn: (address: string | null) => api.gateway.configure({ host: address }),
    onSuccess(state) {
      queryClient.setQueryData(['gateway'], state)
      onClose()
    },
  })
  const choices = new Map(addresses.map(({ address, network }) => [`${address} · ${network}`, address]))
  const hostError = errorInfoOf(save.error)?.field === 'host' && word(save.error).hint
  const notReady = save.isPending ? t('common.working') : !typed.trim() && t('gateway.containers.needsAddress')
  const help = (
    <>
      {t('gateway.containers.help')} <code className="whitespace-nowrap">--add-host={CONTAINER_HOST}:host-gateway</code>
    </>
  )
  return (
    <Dialog title={t('gateway.containers.title')} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={() => save.mutate(typed)}
        buttons={
          <>
            {host && <Button onClick={() => save.mutate(null)}>{t('gateway.containers.stop')}</Button>}
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={notReady}>
              {t('gateway.containers.submit')}
            </Button>
          </>
        }
      >
        <Address
          label={t('gateway.containers.label')}
          copyLabel={t('gateway.containers.copy')}
          url={`http://${CONTAINER_HOST}:${port}`}
        />
        <p className="text-muted">{t('gateway.containers.text')}</p>
        <Field label={t('gateway.containers.address')} help={help} error={hostError}>
          {(control) => (
            <Combobox
              {...control}
              placeholder="172.17.0.1"
              listLabel={t('gateway.containers.addresses')}
              options={[...choices.keys()]}
              status={choices.size === 0 && t('gateway.containers.noAddresses')}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
              onOpen={() => void queryClient.invalidateQueries({ queryKey: ['gateway'], exact: true })}
              onPick={(option) => setTyped(choices.get(option) ?? '')}
            />
          )}
        </Field>
        <Notice tone="warn">{t('gateway.containers.warning')}</Notice>
        {!hostError && <ErrorNotice error={save.error} />}
      </DialogForm>
    </Dialog>
  )
}
