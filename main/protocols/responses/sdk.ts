import { openaiSdk } from '../sending/openai-sdk.ts'
import type { Sdk } from '../sending/sdk.ts'

export const sdk: Sdk = openaiSdk('/responses')
