import { chromium } from 'playwright-core';
import { expect, onTestFinished, test } from 'vitest';
import { runDemo } from '../support/demo.js';

test("the demo's GraphiQL takes a finding through open, fixed and regressed, and loads nothing from elsewhere", async () => {
  const demo = await runDemo();
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
  onTestFinished(() => browser.close());

  const origins = new Set();
  async function open(url) {
    const page = await browser.newPage({ viewport: { width: 1400, height: 560 } });
    page.setDefaultTimeout(120_000);
    page.on('request', (request) => origins.add(new URL(request.url()).origin));
    await page.goto(url);
    return page;
  }
  async function openTab(tab) {
    const page = await open(`${demo.url}/graphql`);
    await page.locator('.graphiql-query-editor .view-line').first().waitFor();
    // The tabs slide about as they appear, and a pointer's click can miss.
    await page.getByRole('button', { name: tab, exact: true }).dispatchEvent('click');
    // GraphiQL shows the tab at once, but runs the last tab's operation until it has stored the new query.
    await expect
      .poll(() => page.evaluate(() => localStorage.getItem('graphiql:query') ?? ''))
      .toMatch(new RegExp(`\\s${tab}\\s`));
    return page;
  }
  const execute = (page) => page.locator('.graphiql-execute-button').click();
  const resultOf = async (page) => (await page.locator('.result-window').innerText()).replaceAll(/\s/g, '');

  const site = await open(demo.siteUrl);
  const watcher = await openTab('WatchRetests');
  await Promise.all([
    watcher.waitForResponse((response) => response.headers()['content-type']?.includes('event-stream')),
    execute(watcher),
  ]);
  const retester = await openTab('Retest');

  for (const [button, outcome] of [
    ['', /STILL_PRESENT.*"status":"OPEN","isRegression":false/],
    ['Fix it', /NOT_REPRODUCED.*"status":"FIXED","isRegression":false/],
    ['Expose it again', /STILL_PRESENT.*"status":"OPEN","isRegression":true/],
  ]) {
    if (button)
      await Promise.all([site.waitForEvent('load'), site.getByRole('button', { name: button }).click()]);
    await execute(retester);
    await expect.poll(() => resultOf(retester)).toMatch(outcome);
    await expect.poll(() => resultOf(watcher)).toMatch(outcome);
    if (button === 'Fix it' && process.env.SCREENSHOT)
      await retester.screenshot({ path: process.env.SCREENSHOT });
  }
  expect(origins).toEqual(new Set([demo.url, demo.siteUrl]));
});
