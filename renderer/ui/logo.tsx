import type { ReactNode } from 'react'
import logo from './logo.svg?no-inline'

export function Logo(): ReactNode {
  return <img src={logo} alt="" className="size-5 shrink-0" />
}
