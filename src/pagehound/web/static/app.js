// What every page has: buttons that call the API, filters, menus and live updates.
import { request } from "./api.js";
import { $, $$, debounced, h, on } from "./dom.js";
import { ask, busy, go, showCarriedToasts, toast } from "./feedback.js";
import { follow, refresh } from "./live.js";

on("click", "[data-post], [data-delete]", async (button) => {
  const { post, body, ask: question, done, then } = button.dataset;
  if (question && !(await ask(question, button.textContent.replace("…", "")))) return;
  busy(button, async () => {
    await request(post ? "POST" : "DELETE", post ?? button.dataset.delete, body && JSON.parse(body));
    if (then) return go(then, done);
    toast(done);
    await refresh();
  });
});

on("click", "[data-copy]", async (button) => {
  const url = new URL(button.dataset.copy, location).href;
  try {
    await navigator.clipboard.writeText(url);
    toast("Copied. Paste it into your feed reader.");
  } catch {
    // Browsers keep the clipboard from pages that come over plain HTTP.
    const box = h("input", { value: url, readOnly: true, ariaLabel: "Link" });
    ask("Copy this link", null, box);
    box.select();
  }
});

on("click", "[data-close]", (button) => button.closest("dialog").close());

async function applyFilter(form) {
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  const url = `${location.pathname}?${query}`;
  if (form.dataset.filter !== "load" && (await refresh(url))) history.replaceState(null, "", url);
  else if (form.dataset.filter === "load") location.assign(url);
}

on("submit", "[data-filter]", (form, event) => {
  event.preventDefault();
  applyFilter(form);
});
on("change", "[data-filter] select", (select) => applyFilter(select.form));
on("input", "[data-filter] [type=search]", debounced(() => applyFilter($("[data-filter] [type=search]").form), 200));

document.addEventListener("click", ({ target }) => {
  for (const menu of $$(".menu[open]")) menu.open = target.closest("summary")?.parentNode === menu;
});
document.addEventListener("toggle", ({ target }) => {
  const list = target.matches(".menu[open]") && target.lastElementChild;
  if (list && list.getBoundingClientRect().left < 0) list.classList.add("rightward");
}, true);

document.addEventListener("keydown", (event) => {
  const menu = $(".menu[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    $("summary", menu).focus();
  } else if (event.key === "/" && !event.target.matches("input, textarea, select") && $("[data-filter] [type=search]")) {
    event.preventDefault();
    $("[data-filter] [type=search]").focus();
  }
});

showCarriedToasts();
follow();
