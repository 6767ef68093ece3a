// Find my models: what other tools, key variables and local servers on this computer already have.
import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { inWorkspace } from './inputs.ts'
import type { JobView, TestSummary } from './jobs.ts'
import type { ModelView } from './models.ts'
import type { LeftOut } from './transfer.ts'

export interface FoundSource {
  kind: 'file' | 'variable' | 'server'
  /** The tool's, the variable's or the server's name. */
  title: string
  path?: string
}

/** Credentials at one host, however many sources have them. */
export interface FoundAccount {
  /** Stands for these keys at this host, in the process that gave it. */
  id: string
  /** Unique among those found. */
  name: string
  sources: FoundSource[]
  /** Where its keys would go. */
  host: string
  key_status: ModelView['key_status']
  /** The end of each key, or nothing for a short one. */
  key_hints: string[]
  /** The variables that its keys and headers are copied from. */
  variables: string[]
  /** Their ids. With none, a few are chosen from the endpoint's list once it may be asked. */
  models: string[]
  /** `untested`: the workspace has all its models, but some have not passed. */
  state: 'new' | 'untested' | 'here'
  /** It is ticked at first. */
  suggested: boolean
}

export interface Found {
  accounts: FoundAccount[]
  /** Files that cannot be read, and entries that cannot be carried. */
  skipped: LeftOut[]
  notes: LeftOut[]
}

export interface FoundImport {
  /** The names of the models that were added. */
  added: string[]
  skipped: LeftOut[]
  /** Null where nothing is tested. */
  job: JobView<TestSummary> | null
}

export const finderContract = {
  /** Changes nothing, and sends no key. */
  find: oc.input(inWorkspace).output(type<Found>()),
  /** Adds these accounts' models, and starts a job that puts those that pass in service. */
  import: oc.input(inWorkspace.extend({ ids: z.array(z.string()) })).output(type<FoundImport>()),
}
