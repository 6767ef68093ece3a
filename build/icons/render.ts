// Usage: node build/icons/render.ts
// Draws every icon in this folder from the logo. Run it when the logo changes, and commit the results.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { chromium } from '@playwright/test'
import { findChromium } from '../launcher/programs.js'

const LINUX_SIZES = [16, 32, 48, 64, 128, 256, 512]
const WINDOWS_SIZES = [16, 24, 32, 48, 64, 256]
const MAC_SIZES = { ic11: 32, ic12: 64, ic07: 128, ic08: 256, ic13: 256, ic09: 512, ic14: 512, ic10: 1024 }
/** Apple's grid leaves 100 of 1024 points free on each side. */
const MAC_MARGIN = 100 / 1024

const logo = readFileSync('renderer/ui/logo.svg', 'utf8')
await using browser = await chromium.launch({ executablePath: findChromium() })
const page = await browser.newPage()

async function draw(size: number, margin = 0): Promise<Buffer> {
  await page.setViewportSize({ width: size, height: size })
  await page.setContent(`<style>body { margin: ${size * margin}px } svg { display: block }</style>${logo}`)
  return page.screenshot({ omitBackground: true })
}

function icnsBlock(type: string, content: Buffer): Buffer {
  const header = Buffer.alloc(8, type)
  header.writeUInt32BE(header.length + content.length, 4)
  return Buffer.concat([header, content])
}

async function icns(): Promise<Buffer> {
  const blocks: Buffer[] = []
  for (const [type, size] of Object.entries(MAC_SIZES)) blocks.push(icnsBlock(type, await draw(size, MAC_MARGIN)))
  return icnsBlock('icns', Buffer.concat(blocks))
}

async function ico(): Promise<Buffer> {
  const header = Buffer.from([0, 0, 1, 0, WINDOWS_SIZES.length, 0])
  const entries: Buffer[] = []
  const images: Buffer[] = []
  let offset = header.length + 16 * WINDOWS_SIZES.length
  for (const size of WINDOWS_SIZES) {
    const image = await draw(size)
    const entry = Buffer.alloc(16)
    // Width and height (0 means 256), no palette, one plane, 32 bits a pixel.
    entry.set([size % 256, size % 256, 0, 0, 1, 0, 32, 0])
    entry.writeUInt32LE(image.length, 8)
    entry.writeUInt32LE(offset, 12)
    offset += image.length
    entries.push(entry)
    images.push(image)
  }
  return Buffer.concat([header, ...entries, ...images])
}

mkdirSync('build/icons/png', { recursive: true })
for (const size of LINUX_SIZES) writeFileSync(`build/icons/png/${size}x${size}.png`, await draw(size))
writeFileSync('build/icons/icon.icns', await icns())
writeFileSync('build/icons/icon.ico', await ico())
