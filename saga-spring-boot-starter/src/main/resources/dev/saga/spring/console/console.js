// The server draws every page. This script keeps it fresh, and sends what an operator confirms.
// It never turns a string into markup, and the Content-Security-Policy would not let it.
"use strict";

const byId = (id) => document.getElementById(id);
const root = document.documentElement;

/** Reads a setting, after storing the value if one is given. */
function remembered(storage, name, value) {
  try {
    if (value !== undefined) window[storage].setItem(`saga-console-${name}`, value);
    return window[storage].getItem(`saga-console-${name}`);
  } catch {
    return null; // The browser keeps no site data, so the choice lasts for this page.
  }
}

// Theme. Runs before the body is drawn, so that a dark page does not flash.

function switchTheme() {
  const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = dark ? "light" : "dark";
  remembered("localStorage", "theme", root.dataset.theme);
}

if (remembered("localStorage", "theme")) root.dataset.theme = remembered("localStorage", "theme");

// The server shows times in the zone that this cookie names.

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
document.cookie = `saga-console-zone=${zone}; path=/; max-age=31536000; samesite=lax`;

// Refreshing. Only what differs is touched, so focus, selection and scrolling stay.

const identity = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function morph(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  if (shown.hasAttribute("data-keep") && fresh.hasAttribute("data-keep")) return;
  for (const name of shown.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const spare = [...shown.childNodes];
  const children = [...fresh.childNodes].map((child) => {
    const index = spare.findIndex((node) => identity(node) === identity(child));
    if (index < 0) return child;
    const [match] = spare.splice(index, 1);
    morph(match, child);
    return match;
  });
  spare.forEach((node) => node.remove());
  children.forEach((child, index) => {
    if (shown.childNodes[index] !== child) shown.insertBefore(child, shown.childNodes[index] ?? null);
  });
}

const SLOW = 5000;

/** Calls onSlow if the answer takes long, and goes on waiting for it. */
async function patiently(answer, onSlow) {
  const slow = setTimeout(onSlow, SLOW);
  try {
    return await answer;
  } finally {
    clearTimeout(slow);
  }
}

function load(address) {
  return new Promise((resolve) => {
    const request = new XMLHttpRequest(); // Unlike fetch, it parses a page without a string passing through here.
    request.open("GET", address);
    request.setRequestHeader("X-Requested-With", "XMLHttpRequest"); // So that no login comes back to this request.
    request.responseType = "document";
    request.timeout = 30_000;
    request.onloadend = () => resolve(request);
    request.send();
  });
}

function troubleWith(answer) {
  if (answer.status === 503 && answer.getResponseHeader("X-Saga-Console")) return "The database does not answer.";
  if (answer.status === 0 || answer.status >= 500) return "The application does not answer.";
  if (!answer.getResponseHeader("X-Saga-Console") || !answer.response) return "You are signed out. Reload to sign in.";
  return null;
}

let paused = remembered("sessionStorage", "paused") === "true";
let timer;
let latest = 0;

/** A page that is not kept fresh says how old it is. */
function warn(trouble) {
  const why = trouble ?? (paused ? "Paused." : null);
  const notice = why ? `${why} This page is as of ${byId("as-of").textContent}.` : "";
  if (byId("trouble").textContent !== notice) byId("trouble").textContent = notice;
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++latest;
  const answer = await patiently(load(location.href), () => turn === latest && warn("The application is slow to answer."));
  if (turn !== latest) return;
  const trouble = troubleWith(answer);
  if (!trouble) show(answer);
  warn(trouble);
  schedule();
}

function show(answer) {
  const { pathname, search } = new URL(answer.responseURL);
  if (pathname + search !== location.pathname + location.search) {
    location.replace(answer.responseURL); // What was searched for has turned up.
    return;
  }
  const focused = document.activeElement;
  morph(byId("main"), answer.response.getElementById("main"));
  if (document.activeElement !== focused) (focused.isConnected ? focused : byId("main")).focus({ preventScroll: true });
  document.title = answer.response.title;
}

function schedule() {
  clearTimeout(timer);
  const interval = Number(document.body.dataset.refresh);
  if (interval > 0 && !paused && !document.hidden) timer = setTimeout(refresh, interval);
}

function showPause() {
  paused &&= Boolean(byId("live"));
  if (!byId("live")) return;
  byId("live").textContent = paused ? "Paused" : "Live";
  byId("live").classList.toggle("paused", paused);
  warn(null);
}

function togglePause() {
  paused = !paused;
  remembered("sessionStorage", "paused", paused);
  showPause();
  if (paused) schedule();
  else refresh();
}

// Actions.

let toastTimer;
let opening = false;

function toast(message) {
  byId("toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").textContent = ""), 4000 + 60 * message.length);
}

/** The dialog is fetched, and lives outside main, so a refresh can neither close it nor point it at a newer incident. */
async function openConfirmation(button) {
  if (opening) return;
  opening = true;
  const address = new URL(button.dataset.confirm, location.href);
  if (button.dataset.form) address.search = new URLSearchParams(new FormData(byId(button.dataset.form)));
  const answer = await patiently(load(address), () => toast("The application is slow to answer."));
  opening = false;
  const dialog = answer.response?.querySelector("body > dialog");
  if (troubleWith(answer) || !dialog) {
    toast(troubleWith(answer) ?? answer.response.querySelector("main p").textContent);
    return;
  }
  // Its links are relative to its own address.
  const target = new URL(dialog.firstChild.getAttribute("action"), address);
  document.body.append(dialog);
  dialog.addEventListener("close", () => {
    dialog.remove();
    if (!button.isConnected) byId("main").focus({ preventScroll: true });
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    send(dialog, event.target, target);
  });
  dialog.showModal();
}

async function send(dialog, form, target) {
  const submit = form.querySelector("[type=submit]");
  const say = (message) => (dialog.open ? (form.querySelector(".refusal").textContent = message) : toast(message));
  if (submit.ariaDisabled === "true") return;
  submit.ariaDisabled = "true";
  const { done, message } = await patiently(post(form, target), () => say("No answer yet. This may still take effect."));
  submit.ariaDisabled = null;
  if (done) dialog.close();
  say(message);
  await refresh();
  if (done) setTimeout(refresh, 700); // By then a quick step has run.
}

async function post(form, target) {
  try {
    const answer = await fetch(target, {
      method: "POST",
      headers: { "X-Saga-Console-Token": form.dataset.token, "X-Requested-With": "XMLHttpRequest" },
      body: new URLSearchParams(new FormData(form)),
      redirect: "manual",
    });
    if (answer.headers.has("X-Saga-Console")) return { done: answer.ok, message: await answer.text() };
    if (answer.status < 500) {
      return { done: false, message: "Your sign-in has ended or changed, so nothing was done. Reload, and open this dialog again." };
    }
  } catch {
    // As with a server error, nobody knows whether it arrived.
  }
  return { done: false, message: "No answer came, so this may or may not have taken effect. Check the timeline." };
}

async function copy(button) {
  getSelection().selectAllChildren(button.previousElementSibling);
  try {
    await navigator.clipboard.writeText(button.value);
    toast(`Copied the ${button.dataset.copy}.`);
  } catch {
    toast(`The ${button.dataset.copy} is selected, ready to copy.`); // Browsers keep the clipboard from pages on plain HTTP.
  }
}

// Mouse and keyboard.

const rowLinks = () => [...document.querySelectorAll(".row-link")];

function moveAmongRows(by) {
  const links = rowLinks();
  links[Math.max(0, links.indexOf(document.activeElement) + by)]?.focus();
}

/** The row that was opened may have left the list, and the one above its place then stands in. */
function returnToRow() {
  const { row, index } = history.state ?? {};
  if (row) (rowLinks().find((link) => link.href === row) ?? rowLinks()[index - 1])?.focus();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest(".row-link");
  if (link) history.replaceState({ row: link.href, index: rowLinks().indexOf(link) }, "");
  const button = event.target.closest("button");
  if (!button) return;
  if (button.id === "theme") switchTheme();
  else if (button.id === "live") togglePause();
  else if ("confirm" in button.dataset) openConfirmation(button);
  else if ("close" in button.dataset) button.closest("dialog").close();
  else if ("copy" in button.dataset) copy(button);
});

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.closest("input, select, dialog")) return;
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
    byId("search").select();
  } else if (event.key === "j") moveAmongRows(1);
  else if (event.key === "k") moveAmongRows(-1);
});

document.addEventListener("visibilitychange", () => {
  if (!document.hidden && !paused && Number(document.body.dataset.refresh) > 0) refresh();
});

// Also when Back brings a page from the browser's memory, with what was typed into it.
window.addEventListener("pageshow", (event) => {
  if (event.persisted) for (const form of document.forms) form.reset();
  paused = remembered("sessionStorage", "paused") === "true";
  showPause();
  returnToRow();
  if (document.body.dataset.zone !== zone || (event.persisted && !paused)) refresh();
  else schedule();
});
