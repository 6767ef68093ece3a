import { Gauge } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { numberIn } from '#renderer/core/number-in.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { DialogForm } from '#renderer/ui/dialog-form.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { REASONING_EFFORTS } from '#shared/neutral.ts'
import { MAX_TEMPERATURE, type Tuning, tuningSchema } from '#shared/playground.ts'

const SETTINGS = tuningSchema.keyof().options

/** The settings that an answer was asked with. */
export function TuningFigures({ tuning }: { tuning?: Tuning }): ReactNode {
  const { t } = useTranslation()
  return SETTINGS.filter((name) => tuning?.[name] !== undefined).map((name) => (
    <span key={name}>
      {t(`playground.tuning.${name}`)} {tuning?.[name]}
    </span>
  ))
}

interface TuningProps {
  name: string
  tuning?: Tuning
  onChange: (tuning: Tuning) => void
}

export function TuningButton(props: TuningProps): ReactNode {
  const { name, tuning } = props
  const { t } = useTranslation()
  const [open, setOpen] = useState(false)
  const isSet = SETTINGS.some((setting) => tuning?.[setting] !== undefined)
  return (
    <>
      <Button
        variant="ghost"
        icon={Gauge}
        aria-label={t('playground.tuning.title', { name })}
        onClick={() => setOpen(true)}
        className={cx(isSet && 'bg-accent/10 *:text-accent')}
      />
      {open && <TuningDialog {...props} onClose={() => setOpen(false)} />}
    </>
  )
}

function TuningDialog({ name, tuning, onChange, onClose }: TuningProps & { onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const [typed, setTyped] = useState({
    temperature: String(tuning?.temperature ?? ''),
    max_output_tokens: String(tuning?.max_output_tokens ?? ''),
    reasoning_effort: tuning?.reasoning_effort ?? '',
  })
  const [faults, setFaults] = useState<unknown[]>([])

  function apply(): void {
    const given = SETTINGS.filter((setting) => typed[setting].trim()).map((setting) => [
      setting,
      setting === 'reasoning_effort' ? typed[setting] : numberIn(typed[setting]),
    ])
    const { data, error } = tuningSchema.safeParse(Object.fromEntries(given))
    if (error) return setFaults(error.issues.map(({ path }) => path[0]))
    onChange(data)
    onClose()
  }

  return (
    <Dialog title={t('playground.tuning.title', { name })} shape="box" holdsInput onClose={onClose}>
      <DialogForm
        onSubmit={apply}
        buttons={
          <>
            <Button onClick={onClose}>{t('common.cancel')}</Button>
            <Button type="submit" variant="primary">
              {t('playground.tuning.apply')}
            </Button>
          </>
        }
      >
        <p className="text-muted">{t('playground.tuning.help')}</p>
        <div className="grid grid-cols-2 gap-3">
          {(['temperature', 'max_output_tokens'] as const).map((setting) => (
            <Field
              key={setting}
              label={t(`playground.tuning.${setting}`)}
              error={faults.includes(setting) && t(`playground.tuning.invalid.${setting}`, { max: MAX_TEMPERATURE })}
            >
              {(control) => (
                <Input
                  {...control}
                  inputMode="decimal"
                  placeholder={t('playground.tuning.unset')}
                  value={typed[setting]}
                  onChange={({ target }) => setTyped({ ...typed, [setting]: target.value })}
                />
              )}
            </Field>
          ))}
        </div>
        <Field label={t('playground.tuning.reasoning_effort')}>
          {(control) => (
            <Select
              {...control}
              value={typed.reasoning_effort}
              onChange={({ target }) => setTyped({ ...typed, reasoning_effort: target.value })}
            >
              <option value="">{t('playground.tuning.unset')}</option>
              {REASONING_EFFORTS.map((effort) => (
                <option key={effort}>{effort}</option>
              ))}
            </Select>
          )}
        </Field>
      </DialogForm>
    </Dialog>
  )
}
