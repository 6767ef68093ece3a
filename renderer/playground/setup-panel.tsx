import { type ReactNode, useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { Chip } from '#renderer/ui/chip.tsx'
import { Checkbox, Textarea } from '#renderer/ui/controls.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { Field } from '#renderer/ui/field.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { BUILT_IN_TOOLS, type Setup } from '#shared/playground.ts'
import { faultOf } from './fault.ts'

const CITY = { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] }
const EXAMPLES = {
  system: null,
  schema: { ...CITY, additionalProperties: false },
  own_tools: [{ name: 'get_weather', description: 'The weather in a city', parameters: CITY }],
}

interface SetupPanelProps {
  setup: Setup
  /** Why the last message was refused. */
  refusal: unknown
  onChange: (change: Partial<Setup>) => void
}

export function SetupPanel({ setup, refusal, onChange }: SetupPanelProps): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  const panel = useRef<HTMLElement>(null)
  useEffect(() => {
    if (refusal) panel.current?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus()
  }, [refusal])

  function textField(name: keyof typeof EXAMPLES): ReactNode {
    const example = EXAMPLES[name]
    const help = (
      <>
        <p className="mb-1.5">{t(`playground.setup.${name}.help`)}</p>
        {example && !setup[name] && (
          <Chip onClick={() => onChange({ [name]: JSON.stringify(example, null, 2) })}>
            {t('playground.setup.example')}
          </Chip>
        )}
      </>
    )
    return (
      <Field
        label={t(`playground.setup.${name}.label`)}
        help={help}
        error={faultOf(refusal) === (name === 'own_tools' ? 'tools' : name) && word(refusal).hint}
      >
        {(control) => (
          <Textarea
            {...control}
            value={setup[name]}
            onChange={(event) => onChange({ [name]: event.target.value })}
            className={cx('field-sizing-content max-h-56 min-h-18', example && 'font-mono text-xs')}
          />
        )}
      </Field>
    )
  }

  const tools = setup.built_in_tools
  return (
    <aside
      ref={panel}
      data-setup
      aria-label={t('playground.setup.title')}
      className="w-68 shrink-0 divide-y overflow-y-auto border-l *:space-y-2 *:p-4"
    >
      <div>{textField('system')}</div>
      <div>
        <Checkbox checked={setup.json} onChange={(event) => onChange({ json: event.target.checked })}>
          <span className="font-medium">{t('playground.setup.json')}</span>
        </Checkbox>
        {setup.json && textField('schema')}
      </div>
      <div>
        <fieldset>
          <legend className="font-medium">{t('playground.setup.tools')}</legend>
          <p className="mb-1 text-xs text-muted">{t('playground.setup.toolsHelp')}</p>
          {BUILT_IN_TOOLS.map((tool) => (
            <Checkbox
              key={tool}
              checked={tools.includes(tool)}
              onChange={({ target }) =>
                onChange({ built_in_tools: target.checked ? [...tools, tool] : tools.filter((name) => name !== tool) })
              }
            >
              {t(`playground.setup.${tool}`)}
            </Checkbox>
          ))}
        </fieldset>
        {textField('own_tools')}
      </div>
    </aside>
  )
}
