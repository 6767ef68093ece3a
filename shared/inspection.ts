// An inspection measures what an endpoint really gives. It never changes trust or service.
import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { exportTarget } from './files.ts'
import { byId, inWorkspace } from './inputs.ts'
import type { ModelView } from './models.ts'

/** In the order in which they are shown. Each has its words in `locales/<language>/checks/`. */
export const CHECK_IDS = [
  'identity',
  'hidden_prompt',
  'token_count',
  'context',
  'cache',
  'streaming',
  'system',
  'limits',
  'schema',
  'tools',
  'image',
  'pdf',
  'agents',
  'sdk',
  'speed',
] as const
export type CheckId = (typeof CHECK_IDS)[number]

/** A `fault` means that the endpoint is not what was claimed. */
export type Verdict = 'ok' | 'fault' | 'unsupported' | 'unknown'

export const DEFAULT_MAX_COST_USD = 0.5
/** The cap for a model whose price is unknown. */
export const MAX_UNPRICED_INPUT_TOKENS = 200_000

/** A sentence, kept as its key and values so that it can be worded in any language. */
export interface Sentence {
  key: string
  params?: Record<string, string | number>
}

/** One prompt of the `context` check. */
export interface RecallStep {
  /** In the endpoint's own tokens, where it counts them. */
  tokens: number
  /** Whether each marker came back, from the first line to the last. Null where the prompt was refused. */
  recalled: boolean[] | null
}

/** What a check has to show beyond its sentences. */
export interface FindingData {
  recall?: RecallStep[]
  speed?: { ttft_ms: number | null; tokens_per_second: number | null; runs: number; failures: number }
  /** By agent. */
  agents?: Record<string, Verdict>
}

export interface Finding {
  id: CheckId
  verdict: Verdict
  claimed: string | number | null
  measured: string | number | null
  /** `sentence`, in English. */
  summary: string
  sentence: Sentence
  /** What was seen, a line for each request or step. It may quote the endpoint, with keys hidden. */
  evidence: Sentence[]
  data?: FindingData
}

export interface Inspection {
  id: string
  model_id: string
  model_name: string
  /** The id that the endpoint was asked for. */
  model: string
  api_protocol: string
  host: string
  inspected_at: string
  is_stopped: boolean
  /** Null where the model has no price. */
  cost_usd: number | null
  requests: number
  input_tokens: number
  findings: Finding[]
}

export interface PastInspection extends Inspection {
  /** The model has the endpoint, keys and options that it had then. */
  is_current: boolean
  /** The same for inspections of one configuration. */
  security_revision: number
}

export const inspectionSettings = z.object({
  only: z.array(z.enum(CHECK_IDS)).min(1).optional(),
  /** The context window to test for, in place of the model's claim. */
  context: z.int().min(256).max(10_000_000).optional(),
  /** In dollars, for each model. */
  max_cost: z.number().positive().max(1000).optional(),
})
export type InspectionSettings = z.infer<typeof inspectionSettings>

export interface Estimate {
  requests: number
  input_tokens: number
  output_tokens: number
}

export interface InspectionPlan extends Estimate {
  model_id: string
  model_name: string
  checks: (Estimate & { id: CheckId; cost_usd: number | null })[]
  /** Of all checks, whatever the cap. Null where the model has no price. */
  cost_usd: number | null
  max_cost_usd: number
  /** The cap is likely to leave a check unfinished. */
  is_over_cap: boolean
}

export interface InspectionProgress {
  checks: CheckId[]
  running: CheckId | null
  findings: Finding[]
  cost_usd: number | null
}

export interface InspectionSummary {
  kind: 'inspection'
  /** By model id. */
  progress: Record<string, InspectionProgress>
}

const ofModels = inWorkspace.extend({ ids: z.array(z.string()).min(1), ...inspectionSettings.shape })

/** A finished inspection announces the `models` topic, and its progress is a job's. */
export const inspectionsContract = {
  /** It sends nothing. */
  plan: oc.input(ofModels).output(type<InspectionPlan[]>()),
  /** Gives the job's id. */
  start: oc.input(ofModels).output(type<{ id: string }>()),
  /** Adds the dishonest demo, tests it and starts its inspection. */
  startDemo: oc.input(inWorkspace).output(type<ModelView>()),
  /** Newest first. */
  list: oc.input(byId).output(type<PastInspection[]>()),
  /** The ids of the models that have an inspection. */
  inspected: oc.input(inWorkspace).output(type<string[]>()),
  /** Writes the models' report cards as one page. */
  savePage: oc
    .input(
      inWorkspace.extend({ ids: z.array(z.string()).min(1), language: z.enum(['en', 'zh-CN']), ...exportTarget.shape }),
    )
    .output(type<{ path: string }>()),
}
