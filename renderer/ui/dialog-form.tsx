import type { ReactNode } from 'react'
import { Form } from './form.tsx'

interface DialogFormProps {
  onSubmit: () => void
  /** Beside the buttons, such as progress. */
  status?: ReactNode
  /** Above the buttons, for what must be seen before one is pressed. */
  notes?: ReactNode
  buttons: ReactNode
  children: ReactNode
}

/** A dialog's body, which scrolls, over buttons that stay in sight. */
export function DialogForm({ onSubmit, status, notes, buttons, children }: DialogFormProps): ReactNode {
  return (
    <Form className="flex min-h-0 grow flex-col" onSubmit={onSubmit}>
      <div className="grow space-y-4 overflow-y-auto p-5">{children}</div>
      <div className="flex flex-wrap items-center gap-2 border-t px-5 py-3">
        <div className="w-full space-y-2 empty:hidden">{notes}</div>
        <div role="status" className="min-w-0 flex-1">
          {status}
        </div>
        {buttons}
      </div>
    </Form>
  )
}
