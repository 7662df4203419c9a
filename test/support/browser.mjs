import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { peer } from './paths.mjs';

/** The Chromium or Chrome on the PATH, unless CHROMIUM names another. */
export const chromiumFile =
  process.env.CHROMIUM ??
  ['chromium', 'chromium-browser', 'google-chrome']
    .flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)))
    .find((file) => existsSync(file));

export function launchBrowser(scratch) {
  const { chromium } = createRequire(import.meta.url)(peer('playwright-core'));
  return chromium.launch({ executablePath: chromiumFile, env: scratch.env, args: ['--disable-gpu', '--disable-quic'] });
}

/** Opens a file. `complaints` collects console messages, errors, dialogs and every request but the file's own. */
export async function openPage(browser, file, options) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 800 }, ...options });
  const url = pathToFileURL(file).href;
  const complaints = [];
  page.setDefaultTimeout(90_000);
  page.on('console', (message) => complaints.push(message.text()));
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('dialog', (dialog) => (complaints.push(`dialog: ${dialog.message()}`), dialog.dismiss()));
  page.on('request', (request) => request.url() !== url && complaints.push(`request: ${request.url()}`));
  await page.goto(url);
  return { page, complaints };
}
