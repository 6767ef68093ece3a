import { CircleAlert } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import { cx } from './cx.ts'

export interface ControlProps {
  id: string
  'aria-invalid': boolean
  'aria-describedby': string
}

export interface FieldProps {
  label: string
  help?: ReactNode
  error?: ReactNode
  className?: string
  children: (control: ControlProps) => ReactNode
}

/** Ties a label, help and an error to one control. */
export function Field({ label, help, error, className, children }: FieldProps): ReactNode {
  const id = useId()
  return (
    <div className={cx('min-w-0', className)}>
      <label htmlFor={id} className="mb-1 block font-medium">
        {label}
      </label>
      {children({ id, 'aria-invalid': Boolean(error), 'aria-describedby': `${id}-notes` })}
      <div id={`${id}-notes`} className="text-xs *:mt-1.5">
        {error && (
          <p role="alert" className="flex gap-1.5 text-bad">
            <CircleAlert size={13} className="mt-px" />
            <span>{error}</span>
          </p>
        )}
        {help && <div className="text-muted">{help}</div>}
      </div>
    </div>
  )
}
