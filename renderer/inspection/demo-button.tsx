import { useMutation } from '@tanstack/react-query'
import { FlaskConical } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { QUERIES, queryClient, rememberModel } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'

/** One click to the dishonest demo's report card. It costs nothing, so it needs no plan. `leave` ends the wizard. */
export function DemoButton({ leave = (then) => then() }: { leave?: (then: () => void) => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const word = useErrorWording()
  const { mutate, isPending, error } = useMutation({
    async mutationFn() {
      const model = await api.inspections.startDemo({ workspace })
      rememberModel(workspace, model)
      await queryClient.invalidateQueries({ queryKey: QUERIES.jobs(workspace).queryKey })
      return model
    },
  })
  return (
    <div className="shrink-0">
      <Button
        icon={FlaskConical}
        disabledReason={isPending && t('common.working')}
        onClick={() => mutate(undefined, { onSuccess: ({ id }) => leave(() => navigate('models', 'card', id)) })}
      >
        {t('inspection.demo.try')}
      </Button>
      {error && (
        <p role="alert" className="mt-1 max-w-52 text-xs text-bad">
          {word(error).hint}
        </p>
      )}
    </div>
  )
}
