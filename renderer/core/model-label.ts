import type { ModelView } from '#shared/models.ts'

type Named = Pick<ModelView, 'name' | 'provider'>

/** The provider's name, unless the model's name says it already, as `PROVIDER/ID` does. */
export function providerBeside({ name, provider }: Named): string | undefined {
  return name === provider || name.startsWith(`${provider}/`) ? undefined : provider
}

/** A model as every picker names it. */
export function modelLabel(model: Named): string {
  return [model.name, providerBeside(model)].filter(Boolean).join(' · ')
}
