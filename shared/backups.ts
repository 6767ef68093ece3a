import { oc, type } from '@orpc/contract'
import { z } from 'zod'

export const MIN_PASSPHRASE_LENGTH = 8

export interface BackupFile {
  path: string
  /** Why it was made. */
  occasion: 'requested' | 'migration' | 'restore'
  created_at: string
  bytes: number
}

/** What restoring a backup would bring. */
export interface BackupOutline {
  models: number
  /** `here`: this machine has its master key, or it needs none. `passphrase`: it carries one. `lost`: neither. */
  keys: 'here' | 'passphrase' | 'lost'
}

export interface Restored {
  models: number
  waiting_for_keys: number
  /** Where the store that was replaced now is. */
  replaced: string | null
}

export interface Progress {
  done: number
  total: number
}

const aFile = z.object({ path: z.string().min(1) })

export const backupsContract = {
  /** Those in the data folder, newest first. */
  list: oc.output(type<BackupFile[]>()),
  /** Without a path it goes to the data folder. A passphrase makes it carry the master key. It never overwrites. */
  create: oc.input(aFile.partial().extend({ passphrase: z.string().optional() })).output(type<BackupFile>()),
  inspect: oc.input(aFile).output(type<BackupOutline>()),
  /** `without_keys` accepts that models will wait for their keys. */
  restore: oc
    .input(aFile.extend({ passphrase: z.string().optional(), without_keys: z.boolean().optional() }))
    .output(type<Restored>()),
  /** Of the copy that is under way, if any. The `backups` topic says when it moves. */
  progress: oc.output(type<Progress | null>()),
  /** For a master key that is lost for good: keeps the models, and forgets their keys and trust. */
  resetMasterKey: oc.output(type<{ waiting_for_keys: number }>()),
}
