import { DEFAULT_WORKSPACE } from '#shared/models.ts'

export function useWorkspace(): string {
  return DEFAULT_WORKSPACE
}
