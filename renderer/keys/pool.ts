import type { ModelView } from '#shared/models.ts'

export const masked = (hint = ''): string => `••••${hint}`

/** A key is tested by a model's first probe. Later probes say more about the model than about the key. */
export function lastTestOf(model: ModelView, position: number): ModelView['capabilities'][number] | undefined {
  return model.capabilities.find(
    ({ id, key_position = 1 }) => key_position === position && (id === 'text' || id === 'embedding'),
  )
}
