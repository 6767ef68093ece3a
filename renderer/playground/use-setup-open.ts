import { type Dispatch, type SetStateAction, useEffect, useState } from 'react'

let wasOpen = false

/** Whether Setup shows. It outlasts the chat's view, which is made anew for each conversation. */
export function useSetupOpen(): [boolean, Dispatch<SetStateAction<boolean>>] {
  const [isOpen, setOpen] = useState(wasOpen)
  useEffect(() => {
    wasOpen = isOpen
  }, [isOpen])
  return [isOpen, setOpen]
}
