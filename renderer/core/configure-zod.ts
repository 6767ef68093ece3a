import { z } from 'zod'

// The content security policy forbids eval. This must run before any module builds a schema.
z.config({ jitless: true })
