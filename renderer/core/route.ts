// The place in the app lives in the hash, as `#/screen/view/id`, so that a reload returns to it.
import { useSyncExternalStore } from 'react'

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener)
  return () => removeEventListener('hashchange', listener)
}

export function useRoute(): string[] {
  return useSyncExternalStore(onHashChange, () => location.hash)
    .split('/')
    .slice(1)
}

export function hrefOf(...segments: string[]): string {
  return `#/${segments.join('/')}`
}

export function navigate(...segments: string[]): void {
  location.hash = hrefOf(...segments)
}

/** Navigates by replacing the current history entry. */
export function redirect(...segments: string[]): void {
  history.replaceState(null, '', hrefOf(...segments))
  dispatchEvent(new HashChangeEvent('hashchange'))
}

/** Begins a conversation, with the named model or else the default. */
export function openPlayground(modelName?: string): void {
  navigate('playground', 'new', ...(modelName ? [encodeURIComponent(modelName)] : []))
}

/** The place of a provider's page, or of the dialog over it that edits it, adds a key or adds more models. */
export function providerRoute(id: string, view: 'show' | 'edit' | 'key' | 'more' = 'show'): string[] {
  return ['providers', view, id]
}

export const NEW_PROVIDER_ROUTE = ['providers', 'new'] as const
