// A name that Modelbay made from the model id follows that id until the model first passes a test. From then on tools
// may call it, so it never changes unasked.
import { useRef } from 'react'
import type { UseFormReturn } from 'react-hook-form'
import { useModels } from '#renderer/core/queries.ts'
import { useTestHistory } from '#renderer/verification/test-history.tsx'
import type { ModelView } from '#shared/models.ts'
import { decidesTrust } from '#shared/verification.ts'
import { freeName, isSuggestedName, suggestName } from './names.ts'
import type { FormValues } from './values.ts'

interface AutomaticName {
  /** The past tests, which decide whether the name follows, are still awaited. */
  pending: boolean
  /** Gives the name that goes with a new model id, or undefined where the saved name is to stay. */
  nameFor: (modelId: string) => string | undefined
}

export function useAutomaticName(saved?: ModelView): AutomaticName {
  const models = useModels()
  const prefix = saved && saved.name === `${saved.provider}/${saved.model}` ? `${saved.provider}/` : undefined
  const suggested = saved?.trust_status === 'unverified' && (prefix || isSuggestedName(saved.name, saved.model))
  const { data: tests, isLoading } = useTestHistory(suggested ? saved.id : undefined)
  const neverPassed = tests?.every(({ capabilities }) =>
    capabilities.some(({ id, success }) => decidesTrust(id) && !success),
  )
  function nameFor(modelId: string): string | undefined {
    if (saved && !neverPassed) return undefined
    const taken = models.filter(({ id }) => id !== saved?.id).map(({ name }) => name)
    return prefix ? freeName(prefix + modelId.trim(), taken) : suggestName(modelId, taken)
  }
  return { pending: isLoading, nameFor }
}

/** Gives the function to call when the form's model id has changed. A name that was typed stays. */
export function useNameFollowsId(form: UseFormReturn<FormValues>, saved?: ModelView): () => void {
  const { nameFor } = useAutomaticName(saved)
  const untouched = useRef(form.getValues('name'))
  return () => {
    const name = nameFor(form.getValues('model'))
    if (name === undefined || form.getValues('name') !== untouched.current) return
    untouched.current = name
    form.setValue('name', name)
    form.clearErrors('name')
  }
}
