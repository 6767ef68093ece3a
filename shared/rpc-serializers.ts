import { ExactNumber } from './json.ts'

/** For both ends of the window's transport, which would otherwise round a long number on its way to the page. */
export const RPC_SERIALIZERS = {
  customJsonSerializers: [
    {
      // oRPC keeps the types up to 20 for itself.
      type: 21,
      condition: (value: unknown): boolean => value instanceof ExactNumber,
      serialize: ({ source }: ExactNumber): string => source,
      deserialize: (source: string): ExactNumber => new ExactNumber(source),
    },
  ],
}
