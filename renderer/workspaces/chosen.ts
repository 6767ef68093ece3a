// Each page has its own choice of workspace, and a new page begins with the latest.
import { useSyncExternalStore } from 'react'
import { redirect } from '#renderer/core/route.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

const ITEM = 'workspace'
const choice = new EventTarget()
let chosen = localStorage.getItem(ITEM) ?? DEFAULT_WORKSPACE

function onChoice(listener: () => void): () => void {
  choice.addEventListener('change', listener)
  return () => choice.removeEventListener('change', listener)
}

export const chosenWorkspace = (): string => chosen

export function useChosenWorkspace(): string {
  return useSyncExternalStore(onChoice, chosenWorkspace)
}

export function chooseWorkspace(name: string): void {
  if (name === chosen) return
  chosen = name
  localStorage.setItem(ITEM, name)
  // Past the screen, an address names things of the workspace that is being left.
  redirect(...location.hash.split('/').slice(1, 2))
  choice.dispatchEvent(new Event('change'))
}
