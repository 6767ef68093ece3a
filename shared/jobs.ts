// Work on many models at once. It runs in the core, so its progress and its summary outlive any page.
import { oc, type } from '@orpc/contract'
import type { ErrorInfo } from './errors.ts'
import { byId, inWorkspace } from './inputs.ts'
import type { InspectionSummary } from './inspection.ts'
import type { SuiteSummary } from './suites.ts'

/** One model's part of a job. */
export interface TaskView {
  model_id: string
  name: string
  status: 'queued' | 'running' | 'passed' | 'failed' | 'stopped'
  error: ErrorInfo | null
  /** The key that met the error, where the provider has keys. Its position in the tested pool counts from 1. */
  key: { position: number; hint: string } | null
}

export interface TestSummary {
  kind: 'test'
  /** Each model that passes is put in service. */
  enables: boolean
  /** The name of the model that became the default, because no chat model was enabled. */
  made_default: string | null
}

export interface ReplacementSummary {
  kind: 'replacement'
  provider_id: string
  /** Until this is true, the provider is as it was. */
  saved: boolean
  /** Some models passed and some failed, so the user may go on without those that failed. */
  can_accept_partial: boolean
  /** The names of the models that saving took out of service. */
  out_of_service: string[]
}

export type JobSummary = TestSummary | ReplacementSummary | InspectionSummary | SuiteSummary

export interface JobView<Summary = JobSummary> {
  id: string
  status: 'running' | 'finished' | 'stopped'
  tasks: TaskView[]
  summary: Summary
  /** What went wrong after the tasks, such as an edit that overtook the job. */
  error: ErrorInfo | null
}

/** The `jobs` topic says when one moves. */
export const jobsContract = {
  /** This process's, oldest first. One that has ended stays until it is dismissed, or 20 newer ones have ended. */
  list: oc.input(inWorkspace).output(type<JobView[]>()),
  /** Ends this job's work and no other. */
  stop: oc.input(byId).output(type<void>()),
  /** Forgets a job that has ended. */
  dismiss: oc.input(byId).output(type<void>()),
}
