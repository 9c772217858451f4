// Parts marked `data-live` follow the server. With `data-pulse`, the page is fetched only when that URL's answer changes.
import { $, $$ } from "./dom.js";

const INTERVAL = 2000;
const LEAVING = 10_000; // a download begins like a navigation, and nothing tells of its end
const served = new Map($$("[data-live]").map((part) => [part.id, part.outerHTML]));
let lastPulse;
let turn = 0;
let loading = 0;
let leavingUntil = 0;
addEventListener("beforeunload", () => (leavingUntil = Date.now() + LEAVING));

export async function refresh(url = location.href, unwanted = () => false) {
  const own = ++turn;
  let response, page;
  try {
    loading++;
    response = await fetch(url);
    page = new DOMParser().parseFromString(await response.text(), "text/html");
  } finally {
    loading--;
  }
  if (!response.ok || own !== turn || unwanted()) return false;
  for (const part of $$("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (!fresh) return location.reload();
    if (fresh.outerHTML !== served.get(part.id)) replace(part, fresh);
  }
  document.dispatchEvent(new Event("refreshed"));
  return true;
}

function replace(part, fresh) {
  served.set(part.id, fresh.outerHTML);
  const focused = part.contains(document.activeElement) && document.activeElement.id;
  const checked = $$("input:checked[id]", part).map((box) => box.id);
  const scrolled = $$("[id][tabindex]", part).map((box) => [box.id, box.scrollLeft, box.scrollTop]);
  part.replaceWith(fresh);
  for (const id of checked) document.getElementById(id)?.toggleAttribute("checked", true);
  for (const [id, left, top] of scrolled) document.getElementById(id)?.scrollTo(left, top);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
}

// A reload would cancel the navigation that the user has begun.
const inUse = () => document.hidden || Date.now() < leavingUntil || $("dialog[open], .menu[open], [aria-busy], [data-live] select:focus")
  || !getSelection().isCollapsed;

async function beat() {
  const url = $("[data-pulse]")?.dataset.pulse;
  const pulse = url && (await (await fetch(url)).text());
  if (loading) return; // this refresh would take the place of the user's, such as a search
  if ((!url || pulse !== lastPulse) && (await refresh(location.href, inUse))) lastPulse = pulse;
}

export async function follow() {
  for (let wait = INTERVAL / 4; $("[data-live]"); wait = INTERVAL) {
    await new Promise((resolve) => setTimeout(resolve, wait));
    if (!inUse()) await beat().catch(() => {}); // the server may be restarting
  }
}
