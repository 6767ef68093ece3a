// Each tab keeps its own choice of workspace in session storage. A new tab begins with the latest, from local storage.
import { useSyncExternalStore } from 'react'
import { redirect } from '#renderer/core/route.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'

const ITEM = 'workspace'
const choice = new EventTarget()
let chosen = sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM) ?? DEFAULT_WORKSPACE
sessionStorage.setItem(ITEM, chosen)

function onChoice(listener: () => void): () => void {
  choice.addEventListener('change', listener)
  return () => choice.removeEventListener('change', listener)
}

export const chosenWorkspace = (): string => chosen

export function useChosenWorkspace(): string {
  return useSyncExternalStore(onChoice, chosenWorkspace)
}

export function chooseWorkspace(name: string): void {
  localStorage.setItem(ITEM, name)
  switchTab(name)
}

/** Switches this tab to the default, without overwriting a choice that another tab has stored for new tabs. */
export function leaveRemovedWorkspace(): void {
  if (localStorage.getItem(ITEM) === chosen) localStorage.removeItem(ITEM)
  switchTab(DEFAULT_WORKSPACE)
}

function switchTab(name: string): void {
  if (name === chosen) return
  chosen = name
  sessionStorage.setItem(ITEM, name)
  // Only the screen is kept, since the rest of the address has ids from the old workspace.
  redirect(...location.hash.split('/').slice(1, 2))
  choice.dispatchEvent(new Event('change'))
}

/** `#/in/workspace/…` is a place in a workspace that may not be the chosen one, as a notification needs. */
function followAddress(): void {
  const [, screen, workspace = '', ...place] = location.hash.split('/')
  if (screen !== 'in') return
  // Switching fires `hashchange`, so the `in` prefix goes first, or this function would run again.
  redirect(...place.slice(0, 1))
  chooseWorkspace(new URLSearchParams(`name=${workspace}`).get('name') ?? DEFAULT_WORKSPACE)
  redirect(...place)
}

addEventListener('hashchange', followAddress)
followAddress()
