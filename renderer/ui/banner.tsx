import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface BannerProps {
  icon: LucideIcon
  message: string
  hint: ReactNode
  action?: ReactNode
}

/** Trouble that concerns the whole window, across its top. */
export function Banner({ icon: Icon, message, hint, action }: BannerProps): ReactNode {
  return (
    <div role="alert" className="flex items-center gap-2 border-b border-warn/25 bg-warn/8 px-4 py-2">
      <Icon size={14} className="text-warn" />
      <p className="flex-1">
        <strong className="font-medium">{message}</strong> {hint}
      </p>
      {action}
    </div>
  )
}
