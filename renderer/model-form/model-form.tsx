import { zodResolver } from '@hookform/resolvers/zod'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { type ReactNode, useEffect } from 'react'
import { FormProvider, useForm, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { useSaveModel } from '#renderer/core/mutations.ts'
import { useProtocols } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelPreview, ModelView, NewModel } from '#shared/models.ts'
import { AdvancedFields } from './advanced-fields.tsx'
import { EndpointFields, IdentityFields, KeyFields } from './connection-fields.tsx'
import { fieldAtFault } from './fault.ts'
import { CoreError } from './form-field.tsx'
import { formSchema } from './schema.ts'
import { draftOf, type FormValues, protocolOf, valuesOf } from './values.ts'

interface ModelFormProps {
  /** The model to edit, as the user saw it. Without one, the form adds a model. */
  saved?: ModelView
  initial?: Partial<FormValues>
  /** Replaces the vendor's origin in the protocol's example of a Base URL. */
  exampleOrigin?: string
  /** Why the last test failed, so that the form can point at the field. */
  testFailure?: ErrorInfo | null
  /** Why the form cannot be saved at present. */
  busyReason?: string | false
  /** The way out, beside the buttons that save. */
  leave: ReactNode
  onSaveAndTest: (model: ModelView) => void
  /** Offers saving without a test. */
  onSave?: (model: ModelView) => void
}

function usePreview(draft: NewModel, id?: string): ModelPreview | undefined {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['preview', workspace, id, draft],
    queryFn: () => api.models.preview({ workspace, id, draft }),
    placeholderData: keepPreviousData,
    // The draft holds the key, which must not outlive the form.
    gcTime: 0,
  }).data
}

/** The one form for a model, in the wizard and in the editor. */
export function ModelForm(props: ModelFormProps): ReactNode {
  const { saved, initial, exampleOrigin, testFailure, busyReason, leave, onSaveAndTest, onSave } = props
  const { t } = useTranslation()
  const protocols = useProtocols()
  const form = useForm<FormValues>({
    defaultValues: { ...valuesOf(protocols, saved), ...initial },
    resolver: zodResolver(formSchema(protocols, saved)),
  })
  const values = useWatch({ control: form.control, compute: (all: FormValues) => all })
  const protocol = protocolOf(protocols, values.api_protocol)
  const preview = usePreview(draftOf(values, protocols, saved), saved?.id)
  const vendorOrigin = new URL(protocol.example_base_url).origin
  const example = protocol.example_base_url.replace(vendorOrigin, exampleOrigin ?? vendorOrigin)
  const save = useSaveModel(saved)

  const coreError = save.error ? errorInfoOf(save.error) : (testFailure ?? null)
  const { setError, clearErrors, getValues } = form
  useEffect(() => {
    const field = coreError && fieldAtFault(coreError, protocolOf(protocols, getValues('api_protocol')))
    if (!field) return undefined
    setError(field, { type: 'core' }, { shouldFocus: true })
    return () => clearErrors(field)
  }, [coreError, protocols, setError, clearErrors, getValues])
  const shownOnField = coreError && fieldAtFault(coreError, protocol)

  const submit = (then: (model: ModelView) => void): (() => Promise<void>) =>
    form.handleSubmit((valid) => save.mutateAsync(draftOf(valid, protocols, saved)).then(then, () => {}))
  const disabledReason = busyReason || (save.isPending && t('form.saving'))

  return (
    <FormProvider {...form}>
      <form
        noValidate
        className="flex min-h-0 flex-1 flex-col"
        onSubmit={(event) => {
          event.preventDefault()
          void submit(onSaveAndTest)()
        }}
      >
        <div className="flex-1 scroll-py-16 space-y-3.5 overflow-y-auto px-5 py-4">
          <CoreError value={coreError}>
            <EndpointFields example={example} preview={preview} />
            <KeyFields saved={saved} preview={preview} />
            <IdentityFields saved={saved} />
            <AdvancedFields protocol={protocol} />
          </CoreError>
        </div>
        <div className="space-y-3 border-t px-5 py-3">
          {!shownOnField && <ErrorNotice error={save.error} />}
          {saved && preview?.ends_trust && <EndsTrustNotice model={saved} />}
          <div className="flex gap-2">
            <div className="flex-1">{leave}</div>
            {onSave && (
              <Button disabledReason={disabledReason} onClick={() => void submit(onSave)()}>
                {t('form.save')}
              </Button>
            )}
            <Button type="submit" variant="primary" disabledReason={disabledReason}>
              {t('form.saveAndTest')}
            </Button>
          </div>
        </div>
      </form>
    </FormProvider>
  )
}

function EndsTrustNotice({ model }: { model: ModelView }): ReactNode {
  const { t } = useTranslation()
  if (model.trust_status === 'unverified') return null
  if (!model.in_service) return <Notice tone="warn">{t('form.endsTrust')}</Notice>
  return (
    <Notice tone="warn" title={t('form.endsService.title', { name: model.name })}>
      {t(model.is_default ? 'form.endsService.default' : 'form.endsService.text')}
    </Notice>
  )
}
