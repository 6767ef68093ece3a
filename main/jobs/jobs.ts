import { randomUUID } from 'node:crypto'
import { addAbortListener, setMaxListeners } from 'node:events'
import type { Changes } from '#main/events/changes.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { JobSummary, JobView, TaskView } from '#shared/jobs.ts'
import { type Paced, Pacer } from './pacer.ts'

const KEPT_ENDED_JOBS = 20

export type TaskOutcome = Pick<TaskView, 'error' | 'key'>

export interface Task {
  model: Paced & { id: string; name: string }
  /** The task passes unless it returns or throws an error. */
  run(signal: AbortSignal): Promise<TaskOutcome>
}

/** What a caller may choose about any job. */
export interface JobOptions {
  /** Aborting it stops the job. */
  signal?: AbortSignal
  /** Tasks at once for each provider, in place of the usual pace. */
  parallel?: number
  onTaskEnd?: (task: TaskView, job: JobView) => void
}

export interface JobPlan<Summary extends JobSummary> extends JobOptions {
  /** The job's id, for work that already has one. Otherwise it is random. */
  id?: string
  workspace: string
  tasks: Task[]
  /** The tasks and `conclude` keep it up to date. */
  summary: Summary
  /** Runs after the last task, unless the job was stopped. What it throws is the job's error. */
  conclude?: () => Promise<void>
}

export interface Job<Summary extends JobSummary = JobSummary> {
  view: JobView<Summary>
  /** Never rejects: how it went is in `view`. */
  ended: Promise<void>
}

interface Entry extends Job {
  workspace: string
  controller: AbortController
  /** Its place in the order in which jobs have ended. Unset while it runs. */
  end_order?: number
}

/** Runs work on many models, with progress, pacing and Stop, for the window and the command line alike. */
export class Jobs {
  readonly #changes: Changes
  readonly #pacer = new Pacer()
  readonly #entries = new Map<string, Entry>()
  #endedJobs = 0

  constructor(changes: Changes) {
    this.#changes = changes
  }

  start<Summary extends JobSummary>(plan: JobPlan<Summary>): Job<Summary> {
    const controller = new AbortController()
    const signal = plan.signal ? AbortSignal.any([plan.signal, controller.signal]) : controller.signal
    setMaxListeners(0, signal)
    const view: JobView<Summary> = {
      id: plan.id ?? randomUUID(),
      status: 'running',
      tasks: [],
      summary: plan.summary,
      error: null,
    }
    const ended = this.#run(plan, view, signal)
    this.#entries.set(view.id, { workspace: plan.workspace, view, ended, controller })
    this.#changes.announce('jobs')
    return { view, ended }
  }

  list(workspace: string): JobView[] {
    return [...this.#entries.values()].filter((entry) => entry.workspace === workspace).map(({ view }) => view)
  }

  get(workspace: string, id: string): JobView {
    const view = this.list(workspace).find((job) => job.id === id)
    if (!view) throw new ModelbayError('INPUT_INVALID', { field: 'id', reason: 'job_unknown' })
    return view
  }

  stop(workspace: string, id: string): void {
    const entry = this.#entries.get(id)
    if (entry?.workspace === workspace) entry.controller.abort()
  }

  dismiss(workspace: string, id: string): void {
    const entry = this.#entries.get(id)
    if (entry?.workspace === workspace && entry.view.status !== 'running') this.#entries.delete(id)
    this.#changes.announce('jobs')
  }

  async close(): Promise<void> {
    for (const { controller } of this.#entries.values()) controller.abort()
    await Promise.all(Array.from(this.#entries.values(), ({ ended }) => ended))
  }

  async #run(plan: JobPlan<JobSummary>, job: JobView, signal: AbortSignal): Promise<void> {
    const pacer = plan.parallel === undefined ? this.#pacer : new Pacer(plan.parallel)
    await Promise.all(
      plan.tasks.map(async (task) => {
        const view: TaskView = {
          model_id: task.model.id,
          name: task.model.name,
          status: 'queued',
          error: null,
          key: null,
        }
        job.tasks.push(view)
        await this.#runTask(task, view, pacer, signal)
        plan.onTaskEnd?.(view, job)
        this.#changes.announce('jobs')
      }),
    )
    const isStopped = signal.aborted
    try {
      if (!isStopped) await plan.conclude?.()
    } catch (error) {
      job.error = asModelbayError(error).toJSON()
    }
    job.status = isStopped ? 'stopped' : 'finished'
    this.#noteEnd(job)
    this.#changes.announce('jobs')
  }

  /** Forgets the jobs that ended first. By their start, a long job would be forgotten the moment it ended. */
  #noteEnd(job: JobView): void {
    const entry = this.#entries.get(job.id)
    if (entry?.view === job) entry.end_order = ++this.#endedJobs
    const ended = [...this.#entries.values()].filter(({ end_order }) => end_order !== undefined)
    ended.sort((a, b) => (a.end_order ?? 0) - (b.end_order ?? 0))
    for (const { view } of ended.slice(0, -KEPT_ENDED_JOBS)) this.#entries.delete(view.id)
  }

  /** A task that is still queued ends as soon as the job is stopped, even if other jobs' tasks are ahead of it. */
  #runTask(task: Task, view: TaskView, pacer: Pacer, signal: AbortSignal): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>()
    const stopping = addAbortListener(signal, () => {
      view.status = 'stopped'
      resolve()
    })
    void pacer.run(task.model, async () => {
      if (signal.aborted) return
      stopping[Symbol.dispose]()
      view.status = 'running'
      this.#changes.announce('jobs')
      const outcome = await task
        .run(signal)
        .catch((thrown: unknown) => ({ error: asModelbayError(thrown).toJSON(), key: null }))
      if (outcome.error?.code === 'MODEL_CANCELLED') view.status = 'stopped'
      else Object.assign(view, outcome, { status: outcome.error ? 'failed' : 'passed' })
      resolve()
    })
    return promise
  }
}
