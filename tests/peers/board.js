// Drives the board in Chromium, as a person would: usage: board.js URL WIDTH HEIGHT SCHEME
//
// Reads the token from $TOKEN and the alert's markup from $MARKUP. Where something must happen
// outside the browser, it writes a file of that name and the test does it. With $BOARD_SHOTS set to
// a folder, it leaves a picture of each page there.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { chromium } = require("playwright-core");

const [url, width, height, colorScheme] = process.argv.slice(2);
const viewport = { width: Number(width), height: Number(height) };
const isPhone = viewport.width < 600;
const { TOKEN, MARKUP, BOARD_SHOTS, PATH } = process.env;

function launch() {
  const executablePath = PATH.split(":").map((folder) => path.join(folder, "chromium")).find(fs.existsSync);
  assert(executablePath, "chromium is not on PATH");
  // A profile on disk, since a browser will not install an app from a private window.
  return chromium.launchPersistentContext("profile", {
    executablePath, viewport, colorScheme, isMobile: isPhone, hasTouch: isPhone,
    chromiumSandbox: process.getuid() !== 0,
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync"],
  });
}

// What must hold of every page.
async function inspect(page, name) {
  await page.waitForLoadState();
  const faults = await page.evaluate((most) => {
    const nameless = (element) => !(element.labels?.length || element.ariaLabel || element.textContent.trim());
    const ids = [...document.querySelectorAll("[id]")].map((element) => element.id);
    return [
      document.documentElement.scrollWidth > most && "it is wider than the screen",
      document.querySelectorAll("h1").length !== 1 && "it has not one heading",
      document.querySelector("#main img, #main script") && "an alert's markup became an element",
      [...document.querySelectorAll("h1, .cover")].some((title) => title.offsetHeight > 150) && "a title fills the screen",
      new Set(ids).size < ids.length && "an id is used twice",
      [...document.querySelectorAll("a, button, select, textarea, input:not([type=hidden])")].some(nameless) &&
        "a control has no name",
    ].filter(Boolean);
  }, viewport.width);
  assert.deepEqual(faults, [], `${name}: ${faults}`);
  if (BOARD_SHOTS) await page.screenshot({ path: `${BOARD_SHOTS}/${width}-${colorScheme}-${name}.png`, fullPage: true });
}

async function follow(page, name, heading) {
  await page.getByRole("link", { name }).first().click();
  await page.getByRole("heading", { name: heading }).first().waitFor();
}

// Coming back into view refreshes at once, which spares the test the interval.
async function refreshUntil(page, text) {
  await page.waitForFunction((wanted) => {
    document.dispatchEvent(new Event("visibilitychange"));
    return document.body.innerText.includes(wanted);
  }, text, { polling: 250 });
}

async function signIn(page) {
  await page.goto(url);
  await inspect(page, "sign-in");
  assert(!(await page.content()).includes("Queue"));
  await page.keyboard.type(TOKEN);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "1 fix to decide on" }).waitFor();
  await inspect(page, "inbox");
  assert.equal(await page.locator(".episodes a").innerText(), `Queue mail is long ${MARKUP}`);
}

async function checkFrame(page) {
  const bar = await page.getByRole("navigation", { name: "Sections" }).boundingBox();
  if (isPhone) assert(Math.abs(bar.y + bar.height - viewport.height) < 2, "the tabs are not at the bottom");
  else assert(bar.height > bar.width, "the sections are not down the side");
  const red = await page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
  assert.equal(red < 128, colorScheme === "dark");
  await page.keyboard.press("Tab");
  assert.equal(await page.locator(":focus").innerText(), "Skip to the content");
  const tools = await page.context().newCDPSession(page);
  assert.deepEqual((await tools.send("Page.getInstallabilityErrors")).installabilityErrors, []);
}

async function readReport(page) {
  await follow(page, "Queue mail is long", "The whole story");
  await inspect(page, "episode");
  assert.equal(await page.locator("#alert .prose").innerText(), MARKUP);
  assert.equal(await page.title(), `(1) Queue mail is long ${MARKUP} · hookline`);
  await follow(page, "Read the report", "Conclusion");
  assert.match(await page.locator("#report .conclusion").innerText(), /The mail queue holds 812/);
  await inspect(page, "report");
}

// Nothing hurries this one: the page must change by itself.
async function typeThroughAnUpdate(page) {
  const box = page.getByLabel("Ask a follow-up");
  await page.locator("#calls summary").first().click();
  await box.pressSequentially("Which ");
  fs.writeFileSync("wants-alert", "");
  await page.getByRole("link", { name: /Inbox.*1.*waiting/ }).waitFor();
  await page.keyboard.type("sender?");
  assert.equal(await box.inputValue(), "Which sender?");
  assert.equal(await page.locator("#calls details[open]").count(), 1);
}

async function beginToReject(page) {
  const other = await page.context().newPage();
  await other.goto(page.url());
  await other.getByText("Reject instead").click();
  await other.getByLabel("Why?").fill("Not yet");
  return other;
}

async function approve(page) {
  await follow(page, "Review and decide", "Your decision");
  assert.match(await page.locator("#steps .command").innerText(), /\/mend one$/);
  await inspect(page, "fix");
  const onlooker = await beginToReject(page);
  await page.getByRole("button", { name: "Approve and run" }).click();
  await page.waitForURL(/pressed=/);
  await refreshUntil(page, "Waiting for the alert to end");
  await refreshUntil(onlooker, "How it went");
  assert.equal(await onlooker.getByLabel("Why?").inputValue(), "Not yet");
  assert.equal(await onlooker.locator("#main button").count(), 0, "typing has kept a button that should be gone");
  await onlooker.close();
  fs.writeFileSync("wants-recovery", "");
  await refreshUntil(page, "The fix held");
  await inspect(page, "held");
}

async function tour(page) {
  for (const name of ["approvals", "investigations", "work", "judge", "silences", "knowledge", "audit", "system"]) {
    const link = page.locator(`nav a[href="${name}"]:visible`);
    if (await link.count() === 0) await follow(page, "More", "More");
    await link.click();
    await page.waitForURL(`${url}/${name}`);
    await inspect(page, name);
    if (name !== "audit") continue;
    const display = await page.locator("tbody tr").first().evaluate((row) => getComputedStyle(row).display);
    assert.equal(display === "table-row", !isPhone);
  }
  await follow(page, /^Inbox/, "1 alert to acknowledge");
  await inspect(page, "long-inbox");
  await follow(page, "Long Long", "The whole story");
  await inspect(page, "long-episode");
}

async function main() {
  const browser = await launch();
  try {
    const [page] = browser.pages();
    const complaints = [];
    browser.setDefaultTimeout(60000);
    page.on("pageerror", (error) => complaints.push(error.message));
    page.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    page.on("request", (request) => request.url().startsWith(url) || complaints.push(request.url()));
    for (const step of [signIn, checkFrame, readReport, typeThroughAnUpdate, approve, tour]) await step(page);
    assert.deepEqual(complaints, []);
    fs.writeFileSync("wants-revoking", "");
    await refreshUntil(page, "You are signed out");
  } finally {
    await browser.close();
    fs.writeFileSync("finished", "");
  }
}

main().catch((error) => {
  console.error(error);
  process.exitCode = 1;
});
