// Running other rules over a watch's kept versions.
import { path, send } from "./api.js";
import { $, h } from "./dom.js";
import { Editor } from "./editor.js";

const { watch } = $("#form").dataset;
const editor = new Editor($("#form"), watch);

editor.onSubmit(async ({ value: format }) => {
  const file = await send("POST", path`/api/v1/watches/${watch}/history?format=${format}`, { template: await editor.rules() });
  editor.saved();
  h("a", { href: URL.createObjectURL(await file.blob()), download: `${watch}.${format}` }).click();
});
