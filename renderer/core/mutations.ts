import { useMutation, type UseMutationResult } from '@tanstack/react-query'
import { api } from '#renderer/transport.ts'
import type { ModelPatch, ModelView, NewModel } from '#shared/models.ts'
import type { Settings } from '#shared/settings.ts'
import { OPTIONAL_PROBES } from '#shared/verification.ts'
import { queryClient, rememberModel } from './queries.ts'
import { useWorkspace } from './workspace.ts'

type Target = { workspace: string; id: string }

const MODEL_ACTIONS = {
  // The core activates only a workspace's first model, so `activate` never replaces the default.
  test: (target: Target) => api.verification.start({ ...target, activate: true }),
  testOptional: (target: Target) => api.verification.start({ ...target, activate: true, with: [...OPTIONAL_PROBES] }),
  stop: (target: Target) => api.verification.stop(target),
  enable: (target: Target) => api.models.enable(target),
  disable: (target: Target) => api.models.disable(target),
  makeDefault: (target: Target) => api.models.makeDefault(target),
  makeRouteDefault: (target: Target) => api.routes.makeDefault(target),
  remove: (target: Target) => api.models.remove(target),
}

export interface ModelAction {
  action: keyof typeof MODEL_ACTIONS
  id: string
}

export function useModelAction(): UseMutationResult<unknown, Error, ModelAction> {
  const workspace = useWorkspace()
  return useMutation<unknown, Error, ModelAction>({
    mutationFn: ({ action, id }) => MODEL_ACTIONS[action]({ workspace, id }),
  })
}

/** Edits `saved` where there is one, and otherwise adds a model, as a copy of `original` if that is given. */
export function useSaveModel(saved?: ModelView, original?: ModelView): UseMutationResult<ModelView, Error, NewModel> {
  const workspace = useWorkspace()
  return useMutation({
    mutationFn: (draft) => {
      if (original) return api.models.createCopy({ workspace, id: original.id, patch: draft })
      if (!saved) return api.models.create({ workspace, model: draft })
      return api.models.edit({ workspace, id: saved.id, patch: { ...draft, expected_revision: saved.config_revision } })
    },
    onSuccess: (model) => rememberModel(workspace, model),
  })
}

/** Applies a correction and tests again. A model in service goes by Test and replace, and so keeps serving. */
export function useCorrectModel({
  id,
  config_revision,
  in_service,
}: ModelView): UseMutationResult<void, Error, ModelPatch> {
  const workspace = useWorkspace()
  return useMutation({
    async mutationFn(correction) {
      const edit = { workspace, id, patch: { ...correction, expected_revision: config_revision } }
      if (in_service) return api.verification.replace(edit)
      rememberModel(workspace, await api.models.edit(edit))
      return MODEL_ACTIONS.test({ workspace, id })
    },
  })
}

export function useUpdateSettings(): UseMutationResult<Settings, Error, Partial<Settings>> {
  return useMutation({
    mutationFn: (patch) => api.settings.update(patch),
    onSuccess: (settings) => queryClient.setQueryData(['settings'], settings),
  })
}
