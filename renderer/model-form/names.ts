// The names that the window suggests for new models and providers.

const lastPartOf = (modelId: string): string => modelId.trim().split('/').findLast(Boolean) ?? ''

/** The name, numbered if the workspace has it already. */
export function freeName(base: string, taken: string[]): string {
  let name = base
  for (let number = 2; name === 'default' || taken.includes(name); number++) name = `${base}-${number}`
  return name
}

export function suggestName(modelId: string, taken: string[]): string {
  return freeName(lastPartOf(modelId), taken)
}

/** Whether `suggestName` could have made the name from that id. */
export function isSuggestedName(name: string, modelId: string): boolean {
  return [name, name.replace(/-\d+$/, '')].includes(lastPartOf(modelId))
}
