import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { errorInfoOf } from '#renderer/core/error-info.ts'
import { modelLabel } from '#renderer/core/model-label.ts'
import { useModels } from '#renderer/core/queries.ts'
import { search } from '#renderer/core/search.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { serviceOf } from '#renderer/models/model-status.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Combobox } from '#renderer/ui/combobox.tsx'
import { Input } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { RouteView } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import { MemberList } from './member-list.tsx'

const MAX_OFFERED = 50

export function RouteEditor({ route, onClose }: { route?: RouteView; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const workspace = useWorkspace()
  const models = useModels()
  const [name, setName] = useState(route?.name ?? '')
  const [ids, setIds] = useState(route?.members.map(({ id }) => id) ?? [])
  const [query, setQuery] = useState('')
  const picker = useRef<HTMLInputElement>(null)
  const members = ids.flatMap((id) => models.find((model) => model.id === id) ?? [])
  const unused = models
    .filter(({ id, kind }) => kind === 'chat' && !ids.includes(id))
    .toSorted((a, b) => Number(b.in_service) - Number(a.in_service))
  const found = search(unused, query, (model) => `${model.name} ${model.model} ${model.provider}`)
  const offered = new Map(found.slice(0, MAX_OFFERED).map((model) => [optionFor(model), model.name]))
  const save = useMutation({
    mutationFn: () =>
      api.routes.save({ workspace, id: route?.id, route: { name, members: members.map((member) => member.name) } }),
    onSuccess: onClose,
  })
  const nameAtFault = errorInfoOf(save.error)?.field === 'name'
  const lacking = name.trim() ? members.length === 0 && t('routes.needsMember') : t('routes.needsName')

  /** A model that the route would skip says why. */
  function optionFor(model: ModelView): string {
    if (model.in_service) return modelLabel(model)
    const service = serviceOf(model)
    const untested = service === 'disabled' && model.trust_status === 'unverified'
    return `${modelLabel(model)} · ${t(untested ? 'models.trust.unverified' : `models.service.${service}`)}`
  }

  function changeMembers(next: string[]): void {
    save.reset()
    // The button that removed a member is about to go, and the focus with it.
    if (next.length < members.length) picker.current?.focus()
    setIds(next)
  }

  function add(wanted: string): void {
    const model = unused.find((candidate) => candidate.name === wanted) ?? (found.length === 1 ? found[0] : undefined)
    if (!model) return
    changeMembers([...ids, model.id])
    setQuery('')
  }

  return (
    <Dialog
      title={route ? t('routes.edit', { name: route.name }) : t('routes.add')}
      shape="box"
      holdsInput
      onClose={onClose}
    >
      <DialogForm
        onSubmit={() => save.mutate()}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary" disabledReason={save.isPending ? t('common.working') : lacking}>
              {t('routes.save')}
            </Button>
          </>
        }
      >
        <div className="grid grid-cols-2 gap-3">
          <Field label={t('routes.name')} help={t('routes.nameHelp')} error={nameAtFault && word(save.error).hint}>
            {(control) => (
              <Input
                {...control}
                value={name}
                onChange={({ target }) => {
                  save.reset()
                  setName(target.value)
                }}
              />
            )}
          </Field>
          <Field label={t('routes.addMember')}>
            {(control) => (
              <div
                // Enter in a search must not save the route.
                onKeyDown={(event) => {
                  if (event.key !== 'Enter' || event.defaultPrevented || event.nativeEvent.isComposing) return
                  event.preventDefault()
                  if (query.trim()) add(query.trim())
                }}
              >
                <Combobox
                  {...control}
                  ref={picker}
                  value={query}
                  placeholder={t('routes.search')}
                  listLabel={t('routes.chatModels')}
                  options={[...offered.keys()]}
                  status={
                    found.length > 0
                      ? t('routes.found', { shown: offered.size, total: found.length })
                      : t('routes.noMatch')
                  }
                  onChange={({ target }) => setQuery(target.value)}
                  onOpen={save.reset}
                  onPick={(option) => add(offered.get(option) ?? option)}
                />
              </div>
            )}
          </Field>
        </div>
        <MemberList members={members} onChange={changeMembers} />
        {route?.is_default && members.length > 0 && !members.some(({ in_service }) => in_service) && (
          <Notice tone="warn">{t('routes.idlesDefault')}</Notice>
        )}
        {!nameAtFault && <ErrorNotice error={save.error} />}
      </DialogForm>
    </Dialog>
  )
}
