import { defineConfig } from '@playwright/test'
import { findChromium } from './build/launcher/programs.js'

/** Left alone, Chromium calls its makers. Here it can resolve loopback and nothing else. */
const OFFLINE_FLAGS = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-domain-reliability',
  '--disable-sync',
  '--no-pings',
  '--no-proxy-server',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost',
]

export default defineConfig({
  testDir: 'e2e/browser',
  testMatch: '*.spec.ts',
  fullyParallel: true,
  workers: '100%',
  forbidOnly: true,
  retries: 0,
  // These limits catch a hang, and say nothing about speed.
  timeout: 120_000,
  expect: { timeout: 15_000 },
  reporter: 'list',
  use: {
    locale: 'en-US',
    viewport: { width: 1120, height: 740 },
    actionTimeout: 15_000,
    screenshot: 'only-on-failure',
    // With no path, Playwright takes its own build.
    launchOptions: { executablePath: process.env.CHROMIUM ?? findChromium(), args: OFFLINE_FLAGS },
  },
})
