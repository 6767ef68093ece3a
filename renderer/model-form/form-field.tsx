import { createContext, type ReactNode, use } from 'react'
import { useFormContext, type UseFormRegisterReturn, useFormState } from 'react-hook-form'
import { useTranslation } from 'react-i18next'
import { MAX_KEYS } from '#shared/limits.ts'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { type ControlProps, Field, type FieldProps } from '#renderer/ui/field.tsx'
import type { ErrorInfo } from '#shared/errors.ts'
import type { FieldName } from './fault.ts'
import type { Problem } from './schema.ts'
import type { FormValues } from './values.ts'

/** The error behind whichever field is marked with the type `core`. */
export const CoreError = createContext<ErrorInfo | null>(null)

interface FormFieldProps extends Pick<FieldProps, 'label' | 'help' | 'className'> {
  name: FieldName
  onChange?: () => void
  children: (control: ControlProps & UseFormRegisterReturn) => ReactNode
}

export function FormField({ name, onChange, children, ...field }: FormFieldProps): ReactNode {
  const { t } = useTranslation()
  const { register, getFieldState, clearErrors } = useFormContext<FormValues>()
  const { error } = getFieldState(name, useFormState<FormValues>({ name }))
  const coreError = use(CoreError)
  const { message, hint } = useErrorWording()(coreError)
  // Beside the field, saying that a field is invalid adds nothing.
  const coreProblem = coreError?.code === 'MODEL_CONFIG_INVALID' ? hint : `${message} ${hint}`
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
