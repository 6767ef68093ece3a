import { createContext, use } from 'react'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

export const WorkspaceContext = createContext<string>(DEFAULT_WORKSPACE)

export function useWorkspace(): string {
  return use(WorkspaceContext)
}
