// Going on with a crawl that has reached its page limit.
import { post } from "./api.js";
import { h, on } from "./dom.js";
import { ask, busy } from "./feedback.js";
import { refresh } from "./live.js";

on("click", "#further", async (button) => {
  const pages = Number(button.dataset.pages);
  const limit = h("input", { type: "number", min: pages + 1, value: 2 * pages, required: true });
  if (!(await ask("Crawl further", "Go on", h("label", { className: "field" }, "New page limit", limit)))) return;
  busy(button, async () => {
    await post(button.dataset.url, { max_pages: limit.value });
    await refresh();
  });
});
