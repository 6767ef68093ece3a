// Pieces of input that many calls of the contract share.
import { z } from 'zod'
import { isObject } from './json.ts'

/** An object whose fields the core validates, so that every host gets the same codes. */
export const fields = <Shape>(): z.ZodType<Shape, Shape> => z.custom<Shape>(isObject)

export const inWorkspace = z.object({ workspace: z.string() })

/** A model, route or conversation. */
export const byId = inWorkspace.extend({ id: z.string() })

export const aPage = inWorkspace.extend({ after: z.string().optional(), limit: z.int().positive().optional() })
