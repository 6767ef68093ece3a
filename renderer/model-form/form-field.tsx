import { createContext, type ReactNode, use, useEffect } from 'react'
import { useFormContext, type UseFormRegisterReturn, useFormState } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { MAX_KEYS } from '#shared/limits.ts'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { type ControlProps, Field, type FieldProps } from '#renderer/ui/field.tsx'
import { isTyping } from '#renderer/ui/focus.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import { joinSentences } from '#shared/sentences.ts'
import type { AnyValues, FieldName } from './fault.ts'
import type { Problem } from './schema.ts'

/** The error behind whichever field is marked with the type `core`. */
const CoreError = createContext<ErrorInfo | null>(null)

interface FieldAtFaultProps {
  error: ErrorInfo | null
  field?: FieldName
  /** The error comes from a test that may end at any time, so it must not take the focus while the user types. */
  unprompted?: boolean
  children: ReactNode
}

/** Shows an error from the core beside one of the fields within. */
export function FieldAtFault({ error, field, unprompted = false, children }: FieldAtFaultProps): ReactNode {
  const { setError, clearErrors } = useFormContext<AnyValues>()
  useEffect(() => {
    if (!field) return undefined
    setError(field, { type: 'core' }, { shouldFocus: !unprompted || !isTyping() })
    return () => clearErrors(field)
  }, [error, field, unprompted, setError, clearErrors])
  return <CoreError value={error}>{children}</CoreError>
}

interface FormFieldProps extends Pick<FieldProps, 'label' | 'help' | 'className'> {
  name: FieldName
  onChange?: () => void
  children: (control: ControlProps & UseFormRegisterReturn) => ReactNode
}

export function FormField({ name, onChange, children, ...field }: FormFieldProps): ReactNode {
  const { t } = useTranslation()
  const { register, getFieldState, clearErrors } = useFormContext<AnyValues>()
  const { error } = getFieldState(name, useFormState<AnyValues>({ name }))
  const coreError = use(CoreError)
  const { message, hint } = useErrorWording()(coreError)
  // Beside the field, saying that a field is invalid adds nothing.
  const coreProblem = coreError?.code === 'MODEL_CONFIG_INVALID' ? hint : joinSentences(message, hint)
  const problem =
    error?.type === 'core'
      ? coreError && coreProblem
      : error && t(`form.problem.${error.message as Problem}`, { max: MAX_KEYS })

  function changed(): void {
    clearErrors(name)
    onChange?.()
  }

  return (
    <Field {...field} error={problem}>
      {(control) => children({ ...control, ...register(name, { onChange: changed }) })}
    </Field>
  )
}
