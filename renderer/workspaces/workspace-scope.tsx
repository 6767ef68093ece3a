import { type ReactNode, useEffect } from 'react'
import { queryClient } from '#renderer/core/queries.ts'
import { WorkspaceContext } from '#renderer/core/workspace.ts'
import { forgetDraftsOutside } from '#renderer/playground/drafts.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import { leaveRemovedWorkspace, useChosenWorkspace } from './chosen.ts'
import { useWorkspaces } from './use-workspaces.ts'

/** Gives its children the chosen workspace, or the default once that one is gone. */
export function WorkspaceScope({ children }: { children: ReactNode }): ReactNode {
  const workspaces = useWorkspaces()
  const chosen = useChosenWorkspace()
  const workspace = workspaces.some(({ name }) => name === chosen) ? chosen : DEFAULT_WORKSPACE
  useEffect(() => {
    if (workspace !== chosen) leaveRemovedWorkspace()
  }, [workspace, chosen])
  // A later workspace of the same name must inherit neither drafts nor what was read.
  useEffect(() => void forgetDraftsOutside(workspaces.map(({ name }) => name)), [workspaces])
  useEffect(
    () => () => queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[1] === workspace }),
    [workspace],
  )
  return <WorkspaceContext value={workspace}>{children}</WorkspaceContext>
}
