import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { numberIn } from '#renderer/core/number-in.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select, Textarea } from '#renderer/ui/controls.tsx'
import { type Assertion, ASSERTION_TYPES, assertionSchema, type AssertionType, kindOf } from '#shared/suite-file.ts'

const takesList = (type: AssertionType): boolean => ['contains-any', 'contains-all'].includes(kindOf(type))
const takesLimit = (type: AssertionType): boolean => ['latency', 'cost'].includes(kindOf(type))

/** What an assertion expects, with a list's items on a line each. */
export function expectationOf({ type, value = '', threshold }: Assertion): string {
  if (takesLimit(type)) return String(threshold ?? '')
  if (typeof value === 'string') return takesList(type) ? value.replaceAll(/,\s*/g, '\n') : value
  return takesList(type) && Array.isArray(value) ? value.join('\n') : JSON.stringify(value)
}

/** A value that was data stays data, since `equals` compares data whatever its spacing. */
function valueOf(type: AssertionType, text: string, wasData = false): Assertion['value'] {
  if (takesList(type)) return text.split('\n').filter(Boolean)
  if (!wasData) return text || (kindOf(type) === 'is-json' ? undefined : '')
  try {
    return assertionSchema.shape.value.parse(JSON.parse(text))
  } catch {
    return valueOf(type, text)
  }
}

function withType(assertion: Assertion, type: AssertionType): Assertion {
  if (kindOf(type) === kindOf(assertion.type)) return { ...assertion, type }
  if (takesLimit(type)) return { type }
  return { type, value: valueOf(type, takesLimit(assertion.type) ? '' : expectationOf(assertion)) }
}

interface AssertionListProps {
  /** The case's. */
  label: string
  assertions: Assertion[]
  onChange: (assertions: Assertion[]) => void
}

export function AssertionList({ label, assertions, onChange }: AssertionListProps): ReactNode {
  const { t } = useTranslation()
  const add = (
    <Button
      variant="ghost"
      icon={Plus}
      aria-label={`${label}: ${t('suites.edit.addCheck')}`}
      onClick={() => onChange([...assertions, { type: 'contains', value: '' }])}
    >
      {assertions.length === 0 && t('suites.edit.addCheck')}
    </Button>
  )
  return (
    <div className="flex items-end">
      <div className="min-w-0 flex-1 space-y-1 empty:hidden">
        {assertions.map((assertion, index) => {
          const name = t('suites.edit.check', { label, n: index + 1 })
          const change = (next: Assertion): void => onChange(assertions.with(index, next))
          return (
            <div key={index} className="flex items-start gap-1">
              <Select
                aria-label={name}
                value={assertion.type}
                onChange={({ target }) => change(withType(assertion, target.value as AssertionType))}
                className="w-48 shrink-0"
              >
                {ASSERTION_TYPES.map((type) => (
                  <option key={type} value={type}>
                    {t(`suites.check.${type}`)}
                  </option>
                ))}
              </Select>
              <Expectation label={t('suites.edit.expected', { name })} assertion={assertion} onChange={change} />
              <Button
                variant="ghost"
                icon={X}
                aria-label={t('suites.edit.removeCheck', { name })}
                onClick={() => onChange(assertions.toSpliced(index, 1))}
              />
            </div>
          )
        })}
      </div>
      {add}
    </div>
  )
}

interface ExpectationProps {
  label: string
  assertion: Assertion
  onChange: (assertion: Assertion) => void
}

function Expectation({ label, assertion, onChange }: ExpectationProps): ReactNode {
  const { t } = useTranslation()
  const { type, value } = assertion
  // Half-typed text, such as "0." or a new line, has no stored form.
  const [typed, setTyped] = useState<{ text: string; wasData: boolean }>()
  const wasData = typed?.wasData ?? typeof value === 'object'
  const control = {
    'aria-label': label,
    placeholder: t(`suites.expects.${kindOf(type)}`),
    value: typed?.text ?? expectationOf(assertion),
    onBlur: () => setTyped(undefined),
  }

  function enter(text: string): void {
    setTyped({ text, wasData })
    if (!takesLimit(type)) return onChange({ ...assertion, value: valueOf(type, text, wasData) })
    onChange({ type, threshold: assertionSchema.shape.threshold.safeParse(numberIn(text)).data })
  }

  return takesLimit(type) ? (
    <Input {...control} inputMode="decimal" onChange={({ target }) => enter(target.value)} className="min-w-0" />
  ) : (
    <Textarea
      {...control}
      onChange={({ target }) => enter(target.value)}
      className="field-sizing-content max-h-40 min-w-0 resize-none py-1.25!"
    />
  )
}
