export { makeScratch, type Scratch } from './scratch.ts'
export { modelAt, openTestApp, type TestApp } from './test-app.ts'
