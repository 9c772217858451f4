import { path, post, request } from "./api.js";
import { $ } from "./dom.js";
import { Editor } from "./editor.js";
import { go } from "./feedback.js";

const form = $("#form");
const { name, watch } = form.dataset;
const editor = new Editor(form, watch);

editor.onSubmit(async () => {
  const template = await editor.read();
  if (name) await request("PUT", path`/api/v1/templates/${name}`, { template });
  else await post("/api/v1/templates", { name: form.elements.name.value.trim(), template });
  editor.saved();
  go("/templates", "Saved.");
});
