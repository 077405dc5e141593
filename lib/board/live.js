// Keeps a page current: fetches it again, and changes only what differs, so that focus, scroll,
// open folds and whatever is being typed stay as they are. Every page works without this.
"use strict";

const INTERVAL = 4000;
const PATIENCE = 15000;
const FIELDS = "textarea, input:not([type=hidden])";

function holdsTyping(node) {
  return node instanceof Element &&
    [node, ...node.querySelectorAll(FIELDS)].some(
      (field) => field.matches(FIELDS) && field.value !== field.defaultValue);
}

const idOf = (node) => node.getAttribute?.("id") ?? "";

// The old node, from `start` on, that stands for a new one. One with no id is never sought past one
// that has, since whatever is passed over is removed.
function counterpart(start, fresh) {
  for (let old = start; old; old = old.nextSibling) {
    if (old.nodeName === fresh.nodeName && idOf(old) === idOf(fresh)) return old;
    if (!idOf(fresh) && idOf(old)) break;
  }
  return null;
}

// What is kept only for the typing in it must not go on offering its buttons.
function lapse(element) {
  element.classList.add("lapsed");
  for (const button of element.querySelectorAll("button")) button.remove();
}

function discard(from, until) {
  while (from && from !== until) {
    const next = from.nextSibling;
    if (holdsTyping(from)) lapse(from);
    else from.remove();
    from = next;
  }
}

function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

function merge(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (!(old instanceof Element)) {
    old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.matches(FIELDS + ", select")) return;
  copyAttributes(old, fresh);
  let cursor = old.firstChild;
  for (const child of [...fresh.childNodes]) {
    const match = counterpart(cursor, child);
    if (match) {
      discard(cursor, match);
      cursor = match.nextSibling;
      merge(match, child);
    } else {
      old.insertBefore(child, cursor);
    }
  }
  discard(cursor, null);
}

// A page that has stopped changing must not pass for a quiet night.
function report(trouble) {
  const status = document.getElementById("connection");
  if (status.textContent !== trouble) status.textContent = trouble;
}

let heardAt = new Date();
let fetching = false;
let shownTag = null;

async function show(reply) {
  if (!reply.ok) throw new Error(reply.statusText);
  const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
  merge(document.getElementById("page"), fresh.getElementById("page"));
  document.title = fresh.title;
  shownTag = reply.headers.get("ETag");
}

async function refresh() {
  if (document.hidden || fetching) return;
  fetching = true;
  try {
    const headers = shownTag ? { "If-None-Match": shownTag } : {};
    const reply = await fetch(location.href, { headers, signal: AbortSignal.timeout(PATIENCE) });
    if (reply.redirected) return report("You are signed out. Reload to sign in again.");
    if (reply.status !== 304) await show(reply);
    heardAt = new Date();
    report("");
  } catch {
    report(`No answer from the board. This page is as of ${heardAt.toLocaleTimeString()}.`);
  } finally {
    fetching = false;
  }
}

setInterval(refresh, INTERVAL);
if (location.search.includes("pressed=")) setTimeout(refresh, INTERVAL / 5);
document.addEventListener("visibilitychange", refresh);
addEventListener("online", refresh);
