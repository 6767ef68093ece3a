import { Columns2, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Choice } from '#renderer/routes/use-choices.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { MAX_COMPARED_MODELS, type Setup } from '#shared/playground.ts'
import { TuningButton } from './tuning.tsx'

/** By the number of models. They take two rows where one would cut their names short. */
const COLUMNS = [
  '',
  'w-80',
  'w-160 grid-cols-2',
  'w-240 grid-cols-2 @2xl:grid-cols-3',
  'w-320 grid-cols-2 @4xl:grid-cols-4',
]

interface ModelPickerProps {
  choices: Choice[]
  setup: Setup
  onChange: (change: Partial<Setup>) => void
}

export function ModelPicker({ choices, setup, onChange }: ModelPickerProps): ReactNode {
  const { t } = useTranslation()
  const { models: chosen, tuning = {} } = setup
  // A model's settings leave with it.
  const choose = (models: string[]): void =>
    onChange({ models, tuning: Object.fromEntries(Object.entries(tuning).filter(([name]) => models.includes(name))) })
  const unused = choices.find(({ name }) => !chosen.includes(name))
  const full = chosen.length >= MAX_COMPARED_MODELS && t('playground.picker.full', { max: MAX_COMPARED_MODELS })
  const label = t('playground.picker.compare')
  return (
    <div className="@container flex gap-2 border-b px-3 py-2">
      <div className={cx('grid min-w-0 gap-x-2 gap-y-1.5', COLUMNS[chosen.length])}>
        {chosen.map((current, index) => {
          const offered = choices.some(({ name }) => name === current)
          return (
            <div key={index} className="flex min-w-0 gap-0.5">
              <Select
                aria-label={index === 0 ? t('playground.picker.model') : t('playground.picker.nth', { n: index + 1 })}
                aria-invalid={!offered}
                title={current}
                value={current}
                onChange={(event) => choose(chosen.with(index, event.target.value))}
                className="min-w-0 flex-1"
              >
                {!offered && <option value={current}>{t('playground.picker.gone', { name: current })}</option>}
                {choices
                  .filter(({ name }) => name === current || !chosen.includes(name))
                  .map(({ name, label }) => (
                    <option key={name} value={name}>
                      {label}
                    </option>
                  ))}
              </Select>
              <TuningButton
                name={current}
                tuning={tuning[current]}
                onChange={(own) => onChange({ tuning: { ...tuning, [current]: own } })}
              />
              {chosen.length > 1 && (
                <Button
                  variant="ghost"
                  icon={X}
                  aria-label={t('playground.picker.remove', { name: current })}
                  onClick={() => choose(chosen.toSpliced(index, 1))}
                />
              )}
            </div>
          )
        })}
      </div>
      {choices.length > 1 && (
        <Button
          variant="ghost"
          icon={Columns2}
          aria-label={label}
          disabledReason={full || (!unused && t('playground.picker.noOther'))}
          onClick={() => unused && choose([...chosen, unused.name])}
        >
          {chosen.length < 2 && label}
        </Button>
      )}
    </div>
  )
}
