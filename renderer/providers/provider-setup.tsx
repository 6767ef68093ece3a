// Adding a provider, in the wizard and on the Providers page. Nothing is stored until the models are chosen, and then
// the provider and its models are stored together, so going back or giving up leaves nothing behind.
import { zodResolver } from '@hookform/resolvers/zod'
import { useMutation } from '@tanstack/react-query'
import { ArrowLeft } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { FormProvider, useForm } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import {
  QUERIES,
  queryClient,
  rememberProvider,
  usePresets,
  useProtocols,
  useProviders,
} from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { checkConnection, schemaOf } from '#renderer/model-form/schema.ts'
import { type ConnectionValues, connectionValuesOf, keyCount, protocolOf } from '#renderer/model-form/values.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import type { ModelsToAdd, ProviderView } from '#shared/providers.ts'
import { ConnectForm } from './connect-form.tsx'
import { startTest } from './jobs.ts'
import { ModelChoice } from './model-choice.tsx'
import { newProviderOf } from './values.ts'

export type SetupStep = 'connect' | 'models'

interface ProviderSetupProps {
  /** A preset's id, `local` or `custom`. */
  source: string
  onStep?: (step: SetupStep) => void
  onBack: () => void
  /** Called once the provider is saved. The test of its models goes on as a job. */
  onSaved: (provider: ProviderView) => void
}

export function ProviderSetup({ source, onStep, onBack, onSaved }: ProviderSetupProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const protocols = useProtocols()
  const preset = usePresets().find(({ id }) => id === source)
  const taken = useProviders().map(({ name }) => name)
  const form = useForm<ConnectionValues>({
    defaultValues: { ...connectionValuesOf(protocols, undefined, preset), ...(source === 'local' && { no_key: true }) },
    resolver: zodResolver(
      schemaOf<ConnectionValues>((values, refuse) => {
        checkConnection(values, refuse)
        if (taken.includes(values.name.trim())) refuse('name_taken', 'name')
      }),
    ),
  })
  const [connected, setConnected] = useState<{ values: ConnectionValues; listed: string[] }>()
  const add = useMutation({
    async mutationFn(models: ModelsToAdd[]) {
      const provider = newProviderOf(connected?.values ?? form.getValues(), preset, taken)
      const saved = await api.providers.create({ workspace, provider, models })
      // If the test cannot start, the provider's page offers it. Failing here would invite a second provider.
      await startTest(workspace, saved.models).catch(() => {})
      await queryClient.invalidateQueries({ queryKey: QUERIES.models(workspace).queryKey, exact: true })
      rememberProvider(workspace, saved)
      return saved
    },
  })

  function goTo(next: typeof connected): void {
    add.reset()
    setConnected(next)
    onStep?.(next ? 'models' : 'connect')
  }

  const back = (
    <Button
      variant="ghost"
      icon={ArrowLeft}
      disabledReason={add.isPending && t('form.saving')}
      onClick={connected ? () => goTo(undefined) : onBack}
      className="-ml-3"
    >
      {t('wizard.back')}
    </Button>
  )
  if (!connected) {
    return (
      <FormProvider {...form}>
        <ConnectForm
          source={source}
          preset={preset}
          leave={back}
          onConnected={(values, listed) => goTo({ values, listed })}
        />
      </FormProvider>
    )
  }
  return (
    <ModelChoice
      listed={connected.listed}
      protocol={protocolOf(protocols, connected.values.api_protocol)}
      keyCount={keyCount(connected.values)}
      add={{ ...add, mutate: (models) => add.mutate(models, { onSuccess: onSaved }) }}
      leave={back}
    />
  )
}
