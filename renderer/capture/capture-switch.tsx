import { CircleDot } from 'lucide-react'
import { type ReactNode, Suspense, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useTokens } from '#renderer/gateway/queries.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { Switch } from '#renderer/ui/switch.tsx'
import { CAPTURE_HOURS, type CaptureState } from '#shared/capture.ts'
import { useCaptureAction, useCaptureState } from './queries.ts'

const HOURS = [0.25, CAPTURE_HOURS.usual, 4, CAPTURE_HOURS.max]
const HOUR_MS = 3_600_000

function CaptureSettings({ state }: { state: CaptureState }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  const tokens = useTokens()
  const action = useCaptureAction()
  const [hours, setHours] = useState(CAPTURE_HOURS.usual)
  const [token, setToken] = useState(state.token ?? '')
  const turn = (on: boolean): void =>
    action.mutate(on ? { name: 'turnOn', for_ms: hours * HOUR_MS, token: token || undefined } : { name: 'turnOff' })
  return (
    <div className="space-y-4 overflow-y-auto p-5">
      <p className="text-muted">{t('capture.about')}</p>
      {!state.on && (
        <div className="grid grid-cols-2 gap-3">
          <Field label={t('capture.for')}>
            {(control) => (
              <Select {...control} value={hours} onChange={(event) => setHours(Number(event.target.value))}>
                {HOURS.map((count) => (
                  <option key={count} value={count}>
                    {count < 1 ? t('capture.minutes', { count: count * 60 }) : t('capture.hours', { count })}
                  </option>
                ))}
              </Select>
            )}
          </Field>
          <Field label={t('capture.token')}>
            {(control) => (
              <Select {...control} value={token} onChange={(event) => setToken(event.target.value)}>
                <option value="">{t('capture.every_token')}</option>
                {tokens.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            )}
          </Field>
        </div>
      )}
      <Switch checked={state.on} onChange={turn}>
        {t('capture.switch')}
      </Switch>
      {state.until && (
        <p className="wrap-anywhere">
          {t(state.token === null ? 'capture.sign.all' : 'capture.sign.one', {
            until: moment(state.until),
            token: state.token,
          })}
        </p>
      )}
      <ErrorNotice error={action.error} />
      <div className="flex items-center justify-between gap-2 border-t pt-4">
        <p role="status" className="text-muted">
          {t('capture.kept', { count: state.calls })}
        </p>
        <Button
          disabledReason={state.calls === 0 && t('capture.kept', { count: 0 })}
          onClick={() => action.mutate({ name: 'clear' })}
        >
          {t('capture.clear')}
        </Button>
      </div>
    </div>
  )
}

export function CaptureSwitch(): ReactNode {
  const { t } = useTranslation()
  const state = useCaptureState()
  const [isOpen, setOpen] = useState(false)
  return (
    <>
      <Button icon={CircleDot} className={state?.on ? '[&>svg]:text-bad' : undefined} onClick={() => setOpen(true)}>
        {t(state?.on ? 'capture.capturing' : 'capture.title')}
      </Button>
      {isOpen && state && (
        <Suspense>
          <Dialog title={t('capture.title')} shape="box" onClose={() => setOpen(false)}>
            <CaptureSettings state={state} />
          </Dialog>
        </Suspense>
      )}
    </>
  )
}
