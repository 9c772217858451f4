// From controls to settings, and from the server's refusal back to the control at fault.
import { ApiError, post } from "./api.js";
import { $, $$, h, sentence } from "./dom.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

const READERS = {
  text: ({ value }) => value.trim(),
  raw: ({ value }) => value,
  lines: ({ value }) => lines(value),
  list: ({ value }) => lines(value.replaceAll(",", "\n")),
  pairs: ({ value, name }) => Object.fromEntries(lines(value).map((line) => pair(line, name))),
  flag: ({ checked, dataset }) => (String(checked) === (dataset.default ?? "false") ? null : checked),
  member: ({ name, form }) => new FormData(form).getAll(name),
  switch: ({ checked }) => checked || null,
};

function pair(line, name) {
  const [, key, value] = line.match(/^([^:=]+)[:=](.*)$/) ?? [];
  if (!key) throw new ApiError({ message: `“${line}” needs a colon between its name and its value`, path: [name] });
  return [key.trim(), value.trim()];
}

/** Null if it is empty. */
export function valueOf(control) {
  const value = READERS[control.dataset.kind ?? "text"](control);
  return value === "" || (value && typeof value === "object" && !Object.keys(value).length) ? null : value;
}

async function yamlOf({ value, name }) {
  try {
    return value.trim() ? (await post("/api/v1/yaml/read", { yaml: value })).data : null;
  } catch (error) {
    throw Object.assign(error, { path: name.split(".") });
  }
}

const isEdited = (control) =>
  control.type === "checkbox" ? control.checked !== control.defaultChecked : control.value !== control.defaultValue;

/** The settings of these controls; with `edits`, only those that were touched, with null for one that was cleared. */
export async function settingsOf(controls, { edits = false } = {}) {
  const settings = {};
  const touched = new Set(controls.filter(isEdited).map(({ name }) => name.split(".")[0]));
  for (const control of controls) {
    const [key, part] = control.name.split(".");
    if (edits && !touched.has(key)) continue;
    const value = control.dataset.kind === "yaml" ? await yamlOf(control) : valueOf(control);
    const switchedOff = controls.some((other) => other.name === key && !other.checked);
    if (part && value !== null && !switchedOff) settings[key] = { ...settings[key], [part]: value };
    else settings[key] ??= part ? null : value;
  }
  return edits ? settings : Object.fromEntries(Object.entries(settings).filter(([, value]) => value !== null));
}

/** Typing in `render.wait_for` turns on `render`. */
export function linkSwitches(form) {
  form.addEventListener("input", ({ target }) => {
    const [key, part] = (target.name ?? "").split(".");
    const box = part && target.value && form.elements[key];
    if (box) box.checked = true;
  });
}

/** People leave out the scheme. */
export function completeAddress(input) {
  const url = input.value.trim();
  if (/^[\w-]+(\.[\w-]+)+(:\d+)?([/?#]|$)/.test(url)) input.value = `https://${url}`;
}

export function clearFaults(root) {
  for (const fault of $$(".fault[role]", root)) fault.remove();
  for (const control of $$("[aria-invalid]", root)) {
    control.ariaInvalid = null;
    control.removeAttribute("aria-errormessage");
  }
}

/** Mark the control whose path is closest to the error's. With `focus`, also unfold it and go there. */
export function showFault(root, error, { focus = true } = {}) {
  clearFaults(root);
  const pathOf = (control) => control.dataset.path ?? control.name;
  const controls = $$("[data-path], [name]:not(details)", root);
  const paths = error.path.map((_, index) => error.path.slice(0, index + 1).join(".")).reverse();
  const control = paths.map((path) => controls.find((each) => pathOf(each) === path)).find(Boolean);
  const place = error.path.length && !control ? `${error.path.join(".")}: ` : "";
  const fault = h("p", { className: "fault", id: "fault", role: "alert" }, place + sentence(error.message));
  if (!control) return ($(".submit", root) ?? root).append(fault);
  control.ariaInvalid = "true";
  control.setAttribute("aria-errormessage", fault.id);
  (control.closest(".rule-head, label") ?? control).after(fault);
  if (!focus) return;
  for (let fold = control.closest("details"); fold; fold = fold.parentNode.closest("details")) fold.open = true;
  control.focus({ preventScroll: true });
  fault.scrollIntoView({ block: "center" });
}

/** Warn before leaving with unsaved edits. Call the result once they are saved. */
export function guardEdits(form) {
  let edited = false;
  form.addEventListener("input", () => (edited = true));
  form.addEventListener("click", ({ target }) => (edited &&= !target.matches(".submit a")));
  addEventListener("beforeunload", (event) => edited && event.preventDefault());
  return () => (edited = false);
}
