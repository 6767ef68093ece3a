import { Anthropic } from '@anthropic-ai/sdk/client'
import { CLIENT_OPTIONS, type Sdk, withoutEnvironment } from '../sending/sdk.ts'

const client = withoutEnvironment(() => new Anthropic({ ...CLIENT_OPTIONS, authToken: null, openTelemetry: false }))

// `messages.create` would print warnings by model name, and compatible servers use those names too.
export const sdk: Sdk = (body, fetch) =>
  client.post('/v1/messages', { body, fetchOptions: { fetch } as object }).asResponse()
