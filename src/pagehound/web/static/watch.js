// One watch's page.
import { path, post } from "./api.js";
import { $, $$, count, h, on, sentence } from "./dom.js";
import { ask, askRemoval, busy, go, toast } from "./feedback.js";
import { refresh } from "./live.js";

const { name } = $("#watch").dataset;
const api = path`/api/v1/watches/${name}`;
const OUTCOMES = { first: "The first version is kept.", unchanged: "Nothing has changed.", changed: "It has changed." };
const IGNORED = { selectors: "The element", text: "Lines with", regex: "Text that matches", presets: "Changes of" };

const action = (selector, work) => on("click", selector, (button) => busy(button, work));

action("#check", async () => {
  const result = await post(`${api}/check`);
  toast(OUTCOMES[result.outcome] ?? "The check failed.", { bad: result.outcome === "failed" });
  if (result.outcome === "changed") history.replaceState(null, "", location.pathname);
  await refresh();
});

action("#test-alert", async () => {
  for (const [target, error] of Object.entries(await post(`${api}/test-alert`))) {
    toast(error ?? `Sent to ${target}.`, { bad: Boolean(error) });
  }
});

action("#noise", async () => {
  const rules = Object.entries(await post(`${api}/noise`, { dry_run: true }));
  const listed = rules.flatMap(([kind, each]) => each.map((rule) => h("p", {}, `${IGNORED[kind]} `, h("code", {}, rule))));
  if (!(await ask("Ignore this from now on?", "Ignore it", ...listed))) return;
  await post(`${api}/noise`);
  toast("Changes like this one no longer count.");
});

action("#repair", async () => {
  const repairs = await post(`${api}/repair`, { dry_run: true });
  const gives = (value) => (typeof value?.[0] === "object" ? count(value.length, "row") : JSON.stringify(value).slice(0, 200));
  const listed = repairs.map(({ rule, css, value }) =>
    h("p", {}, h("b", {}, `${rule}: `), css ? [h("code", {}, css), ` gives ${gives(value)}`] : "the element seems to be gone."));
  if (!repairs.some(({ css }) => css)) {
    return ask("No repair was found", null, ...listed, h("p", {}, "Edit the watch, and pick the value again."));
  }
  if (!(await ask("Accept this repair?", "Accept", ...listed))) return;
  await post(`${api}/repair`);
  const { error } = await post(`${api}/check`);
  toast(error ? sentence(error.message) : "Repaired. The history goes on.", { bad: Boolean(error) });
  await refresh();
});

action("#remove", async () => {
  const how = $("#check") ? await askRemoval(name) : (await ask("Delete this history for good?", "Delete")) && "purge";
  if (!how) return;
  await post("/api/v1/bulk", { action: how, names: [name] });
  go("/", `${name} was removed.`);
});

function reveal(line) {
  const text = $("#text");
  if (line) text.scrollTop = line.offsetTop - text.clientHeight / 3;
}

on("click", "#next-change", () => {
  const lines = $$("#text .changed").filter((_, index) => !$("#text.side") || index % 2);
  const current = $("#text .current");
  const next = lines[(lines.indexOf(current) + 1) % lines.length];
  current?.classList.remove("current");
  next.classList.add("current");
  reveal(next);
});

function arrive() {
  if ($("#text")?.scrollTop === 0) reveal($("#text .changed"));
  if ($("#watch").dataset.unread !== "0") post("/api/v1/bulk", { action: "read", names: [name] });
}

document.addEventListener("refreshed", arrive);
arrive();
