// Starting a crawl, or adding rules to a stored one.
import { path, post } from "./api.js";
import { $, $$ } from "./dom.js";
import { Editor } from "./editor.js";
import { go } from "./feedback.js";
import { settingsOf } from "./forms.js";

const form = $("#form");
const { name } = form.dataset;
const editor = new Editor(form);

async function start() {
  const { others, ...settings } = await settingsOf($$("[name]", form));
  if (others) settings.url = [settings.url, ...others].filter(Boolean);
  return post("/api/v1/crawls", { url: "", ...settings, template: await editor.template() });
}

async function addRules() {
  const template = await editor.rules();
  await post(path`/api/v1/crawls/${name}/rules`, { template });
  return template.fields || template.groups ? "extraction" : "search";
}

editor.onSubmit(async () => {
  const url = name ? path`/crawls/${name}?tab=${await addRules()}` : path`/crawls/${(await start()).name}`;
  editor.saved();
  go(url);
});
