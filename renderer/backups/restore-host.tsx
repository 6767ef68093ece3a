import { createContext, type ReactNode, use, useState } from 'react'
import { RestoreDialog, type RestoreRequest } from './restore-dialog.tsx'

type OpenRestore = (request: RestoreRequest) => void

const Opener = createContext<OpenRestore>(() => {})

export function useOpenRestore(): OpenRestore {
  return use(Opener)
}

/** Holds the dialog above every screen, since a restore can replace the screen that asked for it. */
export function RestoreHost({ children }: { children: ReactNode }): ReactNode {
  const [request, setRequest] = useState<RestoreRequest>()
  return (
    <Opener value={setRequest}>
      {children}
      {request && <RestoreDialog {...request} onClose={() => setRequest(undefined)} />}
    </Opener>
  )
}
