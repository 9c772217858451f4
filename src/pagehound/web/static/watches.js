// The list of watches: adding one quickly, and acting on many.
import { ApiError, path, post } from "./api.js";
import { $, $$, count, h, on } from "./dom.js";
import { ask, askRemoval, busy, go, toast } from "./feedback.js";
import { completeAddress, showFault } from "./forms.js";
import { refresh } from "./live.js";

const DONE = {
  read: "marked as read", check: "due now", pause: "paused", resume: "resumed",
  tag: "tagged", untag: "untagged", remove: "removed", purge: "deleted",
};
let everything = false;

on("submit", "#quick", (form, event) => {
  event.preventDefault();
  busy(event.submitter, async () => {
    completeAddress(form.url);
    const url = form.url.value.trim();
    if (!url) throw new ApiError({ message: "paste a page's address first", path: ["url"] });
    if (event.submitter.value === "pick") return go(path`/new?pick=true&url=${url}`);
    const watch = await post("/api/v1/watches", { url });
    go(path`/watches/${watch.name}`, "Watching. It is checked every hour.");
  }, (error) => showFault(form, error));
});

const boxes = () => $$(".watches input");
const chosen = () => boxes().filter((box) => box.checked).map((box) => box.value);
const total = () => Number($("#list").dataset.total);

function showSelection() {
  if (!$("#bulk")) return;
  const number = chosen().length;
  const all = number > 0 && number === boxes().length;
  everything &&= all;
  Object.assign($("#all"), { checked: all, indeterminate: number > 0 && !all });
  $("#chosen").textContent = number ? `${(everything ? total() : number).toLocaleString("en")} selected` : "Select all";
  $("#bulk-actions").hidden = !number;
  $("#everything").hidden = !all || everything || total() <= number;
  $("#everything").textContent = `Select all ${total().toLocaleString("en")}`;
}

function selectAll(checked) {
  for (const box of boxes()) box.checked = checked;
  showSelection();
}

on("change", "#all", (box) => selectAll(box.checked));
on("change", ".watches input", showSelection);
on("input", "[data-filter]", () => selectAll(false));
on("click", "#everything", () => {
  everything = true;
  showSelection();
});
document.addEventListener("refreshed", showSelection);

function target() {
  if (!everything) return { names: chosen() };
  const query = new URLSearchParams(location.search);
  return { matching: { words: query.get("q") ?? "", tag: query.get("tag") || null, state: query.get("state") || "all" } };
}

async function details(action, what) {
  if (action === "remove") return { action: await askRemoval(what) };
  if (!action.endsWith("tag")) return { action };
  const tag = h("input", { required: true });
  const [title, yes] = action === "tag" ? [`Tag ${what}`, "Add the tag"] : [`Untag ${what}`, "Take the tag off"];
  const agreed = await ask(title, yes, h("label", { className: "field" }, "Tag", tag));
  return { action: agreed && action, tag: tag.value };
}

on("click", "[data-bulk]", async (button) => {
  const body = await details(button.dataset.bulk, count(everything ? total() : chosen().length, "watch", "watches"));
  if (!body.action) return;
  busy(button, async () => {
    const done = await post("/api/v1/bulk", { ...body, ...target() });
    const told = `${count(done.count, "watch", "watches")} ${DONE[body.action]}.`;
    if (body.tag) return go(location.href, told); // the list of tags has changed too
    toast(told);
    selectAll(false);
    await refresh();
  });
});
