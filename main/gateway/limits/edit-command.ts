import { DEFAULT_WORKSPACE } from '#shared/models.ts'

/** The start of a command about a token, a model or a call, for an error to suggest. */
export function editCommand(command: 'token edit' | 'edit' | 'calls show', name: string, workspace: string): string {
  const elsewhere = workspace === DEFAULT_WORKSPACE ? '' : ` --workspace ${asArgument(workspace)}`
  return `modelbay ${command} ${asArgument(name)}${elsewhere}`
}

/** A name that some shell would read as more than text, even in quotes, is left to the user. */
function asArgument(name: string): string {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N} _./:-]*$/u.test(name)) return 'NAME'
  return name.includes(' ') ? `"${name}"` : name
}
