import { zodResolver } from '@hookform/resolvers/zod'
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import { FormProvider, useForm, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { useSaveModel } from '#renderer/core/mutations.ts'
import { useModels, usePresets, usePreview, useProtocols } from '#renderer/core/queries.ts'
import { useReplacements } from '#renderer/keys/use-replacements.ts'
import { DependentLines, useDependents } from '#renderer/models/dependents.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { isTyping } from '#renderer/ui/focus.ts'
import { Form } from '#renderer/ui/form.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Remedies } from '#renderer/verification/remedies.tsx'
import { useModelIdCheck } from '#renderer/verification/use-model-id-check.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelKind, ModelPatch, ModelView } from '#shared/models.ts'
import { AdvancedFields } from './advanced-fields.tsx'
import { useNameFollowsId } from './automatic-name.ts'
import { EndpointFields, IdentityFields } from './connection-fields.tsx'
import { fieldAtFault } from './fault.ts'
import { CoreError } from './form-field.tsx'
import { KeyFields } from './key-fields.tsx'
import { presetAt } from './presets.ts'
import { ReplacementReport } from './replacement-report.tsx'
import { formSchema } from './schema.ts'
import { chosenProtocol, draftOf, type FormValues, freeName, gapIn, valuesOf, withPatch } from './values.ts'

const LOCAL_ORIGIN = 'http://127.0.0.1:11434'

interface ModelFormProps {
  /** The model to edit, as the user saw it. Without one, the form adds a model. */
  saved?: ModelView
  /** For a new model, the one that it is a copy of. Nothing is stored until the form is saved. */
  original?: ModelView
  /** What the user chose to start from: a preset's id, `local` or `custom`. */
  source?: string
  /** Why the last test failed, so that the form can point at the field. */
  testFailure?: ErrorInfo | null
  /** Why the form cannot be saved at present. */
  busyReason?: string | false
  /** The way out, beside the buttons that save. */
  leave: ReactNode
  onSaveAndTest: (model: ModelView) => void
  onKindChange?: (kind: ModelKind) => void
  /** Offers saving without a test. */
  onSave?: (model: ModelView) => void
  /** Offers Test and replace for a model in service, and hears that the edit passed and is saved. */
  onReplaced?: (model: ModelView) => void
}

/** The one form for a model, in the wizard and in the editor. */
export function ModelForm(props: ModelFormProps): ReactNode {
  const { saved, original, source, testFailure, busyReason, leave, onSaveAndTest, onKindChange, onSave, onReplaced } =
    props
  const { t } = useTranslation()
  const protocols = useProtocols()
  const presets = usePresets()
  const names = useModels().map(({ name }) => name)
  // The model that fills the form, and whose credentials a blank field keeps.
  const base = saved ?? original
  const preset = presets.find(({ id }) => id === source) ?? presetAt(presets, base?.base_url)
  const local = source === 'local'
  const form = useForm<FormValues>({
    defaultValues: {
      ...valuesOf(protocols, base, preset),
      ...(local && !saved && { no_key: true }),
      ...(original && { name: freeName(original.name, names) }),
    },
    resolver: zodResolver(formSchema(protocols, base)),
  })
  const values = useWatch({ control: form.control, compute: (all: FormValues) => all })
  const protocol = chosenProtocol(protocols, values)
  const preview = usePreview(draftOf(values, protocols, base), base?.id)
  const vendorOrigin = new URL(protocol.example_base_url).origin
  const example = protocol.example_base_url.replace(vendorOrigin, local ? LOCAL_ORIGIN : vendorOrigin)
  const [firstGap] = useState(() => gapIn(form.getValues(), base))
  const element = useRef<HTMLFormElement>(null)
  useEffect(() => {
    if (firstGap) element.current?.querySelector<HTMLElement>(`[name=${firstGap}]`)?.focus()
  }, [firstGap])

  const save = useSaveModel(saved, original)
  const followModelId = useNameFollowsId(form, saved)

  const replacements = useReplacements()
  const replacement = saved && replacements.byModel.get(saved.id)
  const replaceable = onReplaced && saved?.in_service ? saved : undefined
  const mainButton = useRef<HTMLButtonElement>(null)
  const reportReplaced = useEffectEvent(() => saved && onReplaced?.(saved))
  const replaced = replacement?.state === 'passed'
  useEffect(() => {
    if (replaced) reportReplaced()
  }, [replaced])

  const refusal = replacement?.state === 'refused' ? replacement.error : save.error
  // A further key's failure is not the fault of the first key's field.
  const draftFailure = replacement?.keyPosition ? null : replacement?.error
  const coreError = errorInfoOf(refusal ?? (replacement ? draftFailure : testFailure))
  const idCheck = useModelIdCheck(saved, refusal || replacement ? null : testFailure)
  const suspect = coreError && !idCheck.pending ? fieldAtFault(coreError, protocol) : undefined
  const shownOnField = idCheck.unknown ? 'model' : suspect
  const { setError, clearErrors, getValues } = form
  useEffect(() => {
    if (!shownOnField) return undefined
    // A refusal answers a key press at once, whereas a test ends whenever it ends.
    setError(shownOnField, { type: 'core' }, { shouldFocus: Boolean(refusal) || !isTyping() })
    return () => clearErrors(shownOnField)
  }, [coreError, shownOnField, refusal, setError, clearErrors])

  const disabledReason =
    busyReason || (replacements.running && t('verification.underWay')) || (save.isPending && t('form.saving'))

  function saveThen(onSuccess: (model: ModelView) => void): void {
    void form.handleSubmit((valid) => {
      replacements.forget()
      return save.mutateAsync(draftOf(valid, protocols, base)).then(onSuccess, () => {})
    })()
  }

  function test(): void {
    if (!replaceable) return saveThen(onSaveAndTest)
    const { id, config_revision } = replaceable
    void form.handleSubmit((valid) => {
      save.reset()
      // The fields are inert meanwhile, since a pass would discard whatever was typed after this.
      mainButton.current?.focus()
      replacements.start([{ id, patch: { ...draftOf(valid, protocols, saved), expected_revision: config_revision } }])
    })()
  }

  function applyAndTest(patch: ModelPatch): void {
    form.reset(withPatch(getValues(), patch, protocols), { keepDefaultValues: true, keepFieldsRef: true })
    if (patch.model) followModelId()
    test()
  }

  function askForKey(): void {
    form.setValue('no_key', false)
    form.setFocus('key')
  }

  return (
    <FormProvider {...form}>
      <Form ref={element} noValidate className="flex min-h-0 flex-1 flex-col" onSubmit={test}>
        <div
          inert={replacements.running}
          className="flex-1 scroll-py-16 space-y-3.5 overflow-y-auto px-5 py-4 inert:opacity-60"
        >
          <CoreError value={coreError}>
            <EndpointFields
              saved={base}
              onKindChange={onKindChange}
              example={example}
              preset={preset}
              preview={preview}
            />
            <KeyFields saved={base} preset={preset} preview={preview} />
            <IdentityFields saved={base} onIdChange={followModelId} />
            <AdvancedFields kind={values.kind} protocol={protocol} />
          </CoreError>
        </div>
        <div className="space-y-2 border-t px-5 py-3">
          {!shownOnField && <ErrorNotice error={refusal} />}
          {saved && replacement && (
            <ReplacementReport
              model={saved}
              replacement={replacement}
              explained={Boolean(shownOnField)}
              onApply={applyAndTest}
            />
          )}
          {saved && !replacement && (
            <Remedies
              model={saved}
              disabledReason={disabledReason}
              onApply={applyAndTest}
              onEnterKey={values.no_key ? askForKey : undefined}
            />
          )}
          {saved && preview?.ends_trust && !replacements.running && !replaced && (
            <EndsTrustNotice model={saved} offersReplace={Boolean(replaceable) && !replacement} />
          )}
          <div className="flex gap-2">
            <div className="flex-1">{!replacements.running && leave}</div>
            {replacements.running && <Button onClick={replacements.stop}>{t('verification.stop')}</Button>}
            {onSave && !replacements.running && (
              <Button disabledReason={disabledReason} onClick={() => saveThen(onSave)}>
                {t('form.save')}
              </Button>
            )}
            <Button ref={mainButton} type="submit" variant="primary" disabledReason={disabledReason}>
              {t(replaceable ? 'form.replace.submit' : 'form.saveAndTest')}
            </Button>
          </div>
        </div>
      </Form>
    </FormProvider>
  )
}

function EndsTrustNotice({ model, offersReplace }: { model: ModelView; offersReplace: boolean }): ReactNode {
  const { t } = useTranslation()
  const { data: dependents } = useDependents([model.id])
  if (model.trust_status === 'unverified') return null
  if (!model.in_service) return <Notice tone="warn">{t('form.endsTrust')}</Notice>
  return (
    <Notice tone="warn" title={t('form.endsService.title', { name: model.name })}>
      <div className="max-h-36 overflow-y-auto text-xs">
        <p>{t('form.endsService.text')}</p>
        {dependents && <DependentLines dependents={dependents} />}
      </div>
      {offersReplace && <p className="mt-1 text-xs text-ink">{t('form.replace.offer')}</p>}
    </Notice>
  )
}
