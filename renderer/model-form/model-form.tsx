import { zodResolver } from '@hookform/resolvers/zod'
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react'
import { FormProvider, useForm, useWatch } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { useSaveModel } from '#renderer/core/mutations.ts'
import { useModels, usePresets, usePreview, useProtocols, useProviders } from '#renderer/core/queries.ts'
import { DependentLines, useDependents } from '#renderer/models/dependents.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Form } from '#renderer/ui/form.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Remedies } from '#renderer/verification/remedies.tsx'
import { useModelIdCheck } from '#renderer/verification/use-model-id-check.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import { AdvancedFold, FieldFold, OptionFields } from './advanced-fields.tsx'
import { useNameFollowsId } from './automatic-name.ts'
import { BaseUrlField, IdentityFields, KindField, ProtocolField } from './connection-fields.tsx'
import { FactFields } from './fact-fields.tsx'
import { fieldAtFault } from './fault.ts'
import { FieldAtFault } from './form-field.tsx'
import { HeaderFields } from './header-fields.tsx'
import { KeyFields, KeyOrderField } from './key-fields.tsx'
import { freeName } from './names.ts'
import { exampleUrl, presetAt } from './presets.ts'
import { ProviderField } from './provider-field.tsx'
import { ReplacementReport } from './replacement-report.tsx'
import { formSchema } from './schema.ts'
import { useReplacement } from './use-replacement.ts'
import { chosenProtocol, draftOf, type FormValues, firstMissingField, valuesOf, withPatch } from './values.ts'

interface ModelFormProps {
  /** The model to edit, as the user saw it. Without one, the form adds a model. */
  saved?: ModelView
  /** For a new model, the one that it is a copy of. Nothing is stored until the form is saved. */
  original?: ModelView
  /** What the user chose to start from: a preset's id, `local` or `custom`. */
  source?: string
  /** Why the last test failed, so that the form can point at the field. */
  testFailure?: ErrorInfo | null
  /** The Back or Cancel button. */
  leave: ReactNode
  onSaveAndTest: (model: ModelView) => void
  /** Called when the form was saved without a test. */
  onSave: (model: ModelView) => void
  /** Called when the edit of a model in service has passed Test and replace, and is saved. */
  onReplaced: (model: ModelView) => void
}

export function ModelForm(props: ModelFormProps): ReactNode {
  const { saved, original, source, testFailure, leave, onSaveAndTest, onSave, onReplaced } = props
  const { t } = useTranslation()
  const protocols = useProtocols()
  const presets = usePresets()
  const names = useModels().map(({ name }) => name)
  // The model that fills the form, and whose credentials a blank field keeps.
  const base = saved ?? original
  const preset = presets.find(({ id }) => id === source) ?? presetAt(presets, base?.base_url)
  const form = useForm<FormValues>({
    defaultValues: {
      ...valuesOf(protocols, base, preset),
      ...(preset?.id === source && { preset: source }),
      ...(source === 'local' && !saved && { no_key: true }),
      ...(original && { name: freeName(original.name, names) }),
    },
    resolver: zodResolver(formSchema(protocols, base)),
  })
  const values = useWatch({ control: form.control, compute: (all: FormValues) => all })
  const protocol = chosenProtocol(protocols, values)
  const joined = useProviders().find(({ name }) => name === values.provider)
  const preview = usePreview(draftOf(values, protocols, base), base?.id)
  const [initialFocus] = useState(() => firstMissingField(form.getValues(), base))
  const element = useRef<HTMLFormElement>(null)
  useEffect(() => {
    if (initialFocus) element.current?.querySelector<HTMLElement>(`[name=${initialFocus}]`)?.focus()
  }, [initialFocus])

  const save = useSaveModel(saved, original)
  const followModelId = useNameFollowsId(form, saved)

  const { replacement, start, stop, forget } = useReplacement(saved?.id)
  const replacing = replacement?.state === 'running'
  const replaceable = saved?.in_service ? saved : undefined
  const mainButton = useRef<HTMLButtonElement>(null)
  const reportReplaced = useEffectEvent(() => saved && onReplaced(saved))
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
  const isHidden = values.provider && (suspect === 'key' || suspect === 'base_url')
  const shownOnField = idCheck.unknown ? 'model' : isHidden ? undefined : suspect

  const disabledReason = (replacing && t('verification.underWay')) || (save.isPending && t('form.saving'))

  function saveThen(onSuccess: (model: ModelView) => void): void {
    void form.handleSubmit((valid) => {
      forget()
      return save.mutateAsync(draftOf(valid, protocols, base)).then(onSuccess, () => {})
    })()
  }

  function test(): void {
    if (!replaceable) return saveThen(onSaveAndTest)
    void form.handleSubmit((valid) => {
      save.reset()
      // The fields are inert meanwhile, since a pass would discard whatever was typed after this.
      mainButton.current?.focus()
      start({ ...draftOf(valid, protocols, saved), expected_revision: replaceable.config_revision })
    })()
  }

  function applyAndTest(patch: ModelPatch): void {
    form.reset(withPatch(form.getValues(), patch, protocols), { keepDefaultValues: true, keepFieldsRef: true })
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
        <div inert={replacing} className="flex-1 scroll-py-16 space-y-3.5 overflow-y-auto px-5 py-4 inert:opacity-60">
          <FieldAtFault error={coreError} field={shownOnField} unprompted={!refusal}>
            <ProviderField saved={saved} original={original} />
            <div className="flex gap-3">
              <ProtocolField preset={joined ? undefined : preset} kind={values.kind} provider={joined} />
              {!saved && protocol.kinds.length > 1 && <KindField kinds={protocol.kinds} />}
            </div>
            {!values.provider && (
              <>
                <BaseUrlField example={exampleUrl(protocol, source)} preset={preset} preview={preview} />
                <KeyFields saved={base} preset={preset} preview={preview}>
                  <KeyOrderField />
                </KeyFields>
              </>
            )}
            <IdentityFields saved={base} onIdChange={followModelId} />
            <FieldFold title={t('facts.title')} fields={['facts']}>
              <FactFields kind={values.kind} known={values.model === base?.model ? base.facts : undefined} />
            </FieldFold>
            <AdvancedFold>
              <OptionFields kind={values.kind} protocol={protocol} />
              {!values.provider && <HeaderFields forgotten={preview?.needs_key_again} />}
            </AdvancedFold>
          </FieldAtFault>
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
              onEnterKey={values.no_key && !joined ? askForKey : undefined}
            />
          )}
          {saved && (joined || preview?.ends_trust) && !replacing && !replaced && (
            <EndsTrustNotice model={saved} offersReplace={Boolean(replaceable) && !replacement} />
          )}
          <div className="flex gap-2">
            <div className="flex-1">{!replacing && leave}</div>
            {replacing && <Button onClick={stop}>{t('verification.stop')}</Button>}
            {!replacing && (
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
