/** The only key that the smoke ever sends. It opens nothing but a contract server started with it. */
export const SMOKE_TOKEN = 'modelbay-smoke-token-for-loopback-only'
