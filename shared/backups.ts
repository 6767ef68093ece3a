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

/** What a store holds, in all of its workspaces. */
export interface StoreCounts {
  workspaces: number
  models: number
  routes: number
  tokens: number
  conversations: number
  calls: number
}

/** What restoring a backup would bring. */
export interface BackupOutline extends StoreCounts {
  /** What the present store holds, all of which a restore replaces. Null where that store cannot be read. */
  replaces: StoreCounts | null
  /** `here`: this machine has its master key, or it needs none. `passphrase`: it carries one. `lost`: neither. */
  keys: 'here' | 'passphrase' | 'lost'
}

export interface Restored extends StoreCounts {
  waiting_for_keys: number
  /** Where the store that was replaced now is. */
  replaced: string | null
  /** What that store held. Null where it could not be read. */
  replaced_counts: StoreCounts | null
}

export interface Progress {
  done: number
  total: number
}

const aBackup = z.object({ path: z.string().min(1), passphrase: z.string().optional() })

export const backupsContract = {
  /** Those in the data folder, newest first. */
  list: oc.output(type<BackupFile[]>()),
  /** Without a path it goes to the data folder. A passphrase encrypts it, master key included. It never overwrites. */
  create: oc.input(aBackup.partial()).output(type<BackupFile>()),
  /**
   * An encrypted file fails with `BACKUP_LOCKED` on the field `passphrase` until that is right, with the reason
   * `passphrase_wrong` if one was given. Aborting the request stops it.
   */
  inspect: oc.input(aBackup).output(type<BackupOutline>()),
  /** `without_keys` accepts that models will wait for their keys. Aborting the request stops it, until the swap begins. */
  restore: oc.input(aBackup.extend({ without_keys: z.boolean().optional() })).output(type<Restored>()),
  /** Of the copy that is under way, if any. The `backups` topic says when it moves. */
  progress: oc.output(type<Progress | null>()),
  /** For a master key that is lost for good: keeps the models, and forgets their keys and trust. */
  resetMasterKey: oc.output(type<{ waiting_for_keys: number }>()),
}
