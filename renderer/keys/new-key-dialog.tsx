import { CircleCheck, CircleStop, CircleX } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Checkbox, Input } from '#renderer/ui/controls.tsx'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { SharedKey } from '#shared/fleet.ts'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import { masked } from './pool.ts'
import { DraftProbes, FailureText } from './replacement-progress.tsx'
import type { Replacement } from './replacement.ts'
import { useReplacements } from './use-replacements.ts'

interface NewKeyDialogProps {
  model: ModelView
  /** The key to replace. Without it, a key is added. */
  position?: number
  sharers?: SharedKey['models']
  onClose: () => void
}

interface Target {
  model: ModelView
  position?: number
}

function patchFor({ model, position }: Target, key: string): ModelPatch {
  const expected_revision = model.config_revision
  if (position) return { replace_key: { position, key }, expected_revision }
  return model.key_status === 'set' ? { add_keys: [key], expected_revision } : { keys: [key], expected_revision }
}

const LOOKS: Record<Replacement['state'], StatusLook> = {
  running: BUSY,
  passed: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  refused: { tone: 'bad', icon: CircleX },
  stopped: { tone: 'idle', icon: CircleStop },
}

/** Adds or replaces a key by Test and replace, so that a bad one never reaches a model in service. */
export function NewKeyDialog({ model, position, sharers = [], onClose }: NewKeyDialogProps): ReactNode {
  const { t } = useTranslation()
  const models = useModels()
  // As on opening: a model that takes the new key stops sharing the old one, and an edit made elsewhere is a conflict.
  const [targets] = useState((): Target[] => [
    { model, position },
    ...sharers.flatMap((sharer) =>
      models.filter(({ id }) => id === sharer.id).map((other) => ({ model: other, position: sharer.position })),
    ),
  ])
  const [oldKey] = useState(position && masked(model.key_hints[position - 1]))
  const [key, setKey] = useState('')
  const [skipped, setSkipped] = useState<string[]>([])
  const [passedEarlier, setPassedEarlier] = useState<string[]>([])
  const { byModel, running, start, stop } = useReplacements()
  const action = position ? 'replace' : 'add'
  const outcomeOf = (id: string): Replacement | undefined =>
    passedEarlier.includes(id) ? { state: 'passed' } : byModel.get(id)
  const passed = targets.map((target) => target.model.id).filter((id) => outcomeOf(id)?.state === 'passed')
  const remaining = targets.filter(({ model: { id } }) => !passed.includes(id) && !skipped.includes(id))
  const finished = passed.length > 0 && remaining.length === 0
  const disabledReason = running
    ? t('verification.underWay')
    : !finished && ((!key.trim() && t('keys.needKey')) || (remaining.length === 0 && t('keys.needModel')))

  function submit(): void {
    if (finished) return onClose()
    setPassedEarlier(passed)
    start(remaining.map((target) => ({ id: target.model.id, patch: patchFor(target, key) })))
  }

  return (
    <Dialog title={t(`keys.dialog.${action}.title`, { key: oldKey })} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={submit}
        status={
          targets.length > 1 &&
          byModel.size > 0 &&
          t('keys.tally', { passed: passed.length, total: passed.length + remaining.length })
        }
        buttons={
          <>
            {!finished && (
              <Button onClick={running ? stop : onClose}>
                {running ? t('verification.stop') : t(passed.length > 0 ? 'common.close' : 'common.cancel')}
              </Button>
            )}
            <Button type="submit" variant="primary" disabledReason={disabledReason}>
              {t(finished ? 'keys.done' : `keys.dialog.${action}.submit`)}
            </Button>
          </>
        }
      >
        <Field label={t('keys.newKey')} help={t(`keys.dialog.${action}.help`)}>
          {(control) => (
            <Input
              {...control}
              type="password"
              value={key}
              readOnly={running || finished}
              onChange={(event) => setKey(event.target.value)}
              className="read-only:bg-canvas"
            />
          )}
        </Field>
        {targets.length > 1 && <p>{t('keys.shared')}</p>}
        <ul aria-label={t('keys.models')} className="divide-y rounded-lg border">
          {targets.map(({ model: { id, name, in_service } }) => {
            const outcome = outcomeOf(id)
            return (
              <li key={id} className="space-y-1 px-3 py-2 wrap-anywhere">
                <div className="flex items-center justify-between gap-3">
                  {targets.length > 1 ? (
                    <Checkbox
                      checked={!skipped.includes(id)}
                      disabled={running || passed.includes(id)}
                      onChange={({ target }) =>
                        setSkipped(target.checked ? skipped.filter((other) => other !== id) : [...skipped, id])
                      }
                    >
                      {name}
                    </Checkbox>
                  ) : (
                    name
                  )}
                  <div role="status" className="shrink-0">
                    {outcome && (
                      <Status {...LOOKS[outcome.state]}>
                        {t(
                          outcome.state === 'passed' ? `keys.dialog.${action}.passed` : `keys.outcome.${outcome.state}`,
                        )}
                      </Status>
                    )}
                  </div>
                </div>
                {outcome && outcome.state !== 'passed' && (
                  <>
                    {outcome.run && <DraftProbes run={outcome.run} />}
                    <div className="text-xs text-muted">
                      <FailureText {...outcome} />
                      {in_service && <p>{t('keys.stillServes')}</p>}
                    </div>
                  </>
                )}
              </li>
            )
          })}
        </ul>
      </DialogForm>
    </Dialog>
  )
}
