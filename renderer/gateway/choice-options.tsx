import type { ReactNode } from 'react'
import { useChoices } from '#renderer/routes/use-choices.ts'

export function ChoiceOptions(): ReactNode {
  return useChoices().map(({ name, label }) => (
    <option key={name} value={name}>
      {label}
    </option>
  ))
}
