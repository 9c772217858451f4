import { path, request } from "./api.js";
import { $, $$ } from "./dom.js";
import { Editor } from "./editor.js";
import { go } from "./feedback.js";
import { settingsOf, showFault } from "./forms.js";

const form = $("#form");
const { name } = form.dataset;
const editor = new Editor(form, name);
const original = JSON.stringify(await editor.template());

editor.onSubmit(async () => {
  const settings = await settingsOf($$("[name]", form), { edits: Boolean(name) });
  const rules = await editor.template();
  if (name ? JSON.stringify(rules) !== original : rules) settings.template = rules;
  const watch = await request(name ? "PATCH" : "POST", name ? path`/api/v1/watches/${name}` : "/api/v1/watches", settings);
  editor.saved();
  go(path`/watches/${watch.name}`, name ? "Saved." : "Watching.", ...watch.notes);
});

async function pickAndWatch() {
  const choice = await editor.pick("fields", { quick: true });
  const below = !$("#below-field").hidden && $("#below").value.trim();
  form.elements.notify.value = $("#target").value;
  if (choice && below) form.elements.when.value = `${choice.name} < ${below.replace(/^(\d+),(\d\d?)$/, "$1.$2")}`;
  if (choice?.then === "watch") form.requestSubmit();
}

if ("pick" in form.dataset && document.referrer.startsWith(`${location.origin}/`)) {
  pickAndWatch().catch((error) => showFault(form, error));
}
