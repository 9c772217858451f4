// The rules of a template, as controls.
import { ApiError } from "./api.js";
import { $, $$ } from "./dom.js";
import { valueOf } from "./forms.js";

const SECTIONS = { fields: "field", groups: "group", searches: "search" };
const HINTS = {
  css: ".price", xpath: "//h1", regex: '"price":"([^"]+)"', json: "$.offers.price", pattern: "<h1>{%}</h1>",
  auto: "price, title, availability, author…", contains: "Text to look for", lacks: "Text that should be absent",
};
const rules = new WeakMap();

export const ruleAt = (element) => rules.get(element.closest(".rule"));
const rulesIn = (list) => [...list.children].map(ruleAt);

/** The values of `data-key` controls. Each learns its path, for the server's errors. */
export function readOptions(controls, path) {
  for (const control of controls) control.dataset.path = `${path}.${control.dataset.key}`;
  const given = controls.filter((control) => !control.closest("[hidden]"));
  return Object.fromEntries(given.map((control) => [control.dataset.key, valueOf(control)]).filter(([, value]) => value !== null));
}

export function writeOptions(controls, spec) {
  for (const control of controls) {
    const value = spec[control.dataset.key];
    if (control.type === "checkbox") control.checked = Boolean(value);
    else control.value = Array.isArray(value) ? value.join("\n") : (value ?? "");
  }
}

export class Rule {
  constructor(section, name, spec, parent = null) {
    Object.assign(this, { section, parent });
    this.element = $(`#${SECTIONS[section]}-rule`).content.firstElementChild.cloneNode(true);
    rules.set(this.element, this);
    this.parts = Object.fromEntries($$("[data-part]", this.element).map((part) => [part.dataset.part, part]));
    this.options = $$("[data-key]", this.element);
    if (section === "fields") $(`option[value=${parent ? "auto" : '""'}]`, this.parts.kind).remove();
    this.parts.name.value = name;
    this.write(spec);
    this.parts.kind.addEventListener("input", () => this.showKind());
    this.element.addEventListener("input", () => this.showOptions());
    for (const [column, field] of Object.entries(spec.fields ?? {})) this.addField(column, field);
  }

  get name() { return this.parts.name.value.trim(); }
  get kind() { return this.parts.kind.value; }
  get source() { return this.parts.source.value; }
  get fields() { return rulesIn(this.parts.fields); }

  write(spec) {
    const kinds = [...this.parts.kind.options].map((option) => option.value);
    this.parts.kind.value = kinds.find((kind) => kind in spec) ?? (this.parent ? "" : kinds[0]);
    this.parts.source.value = spec[this.kind] ?? "";
    writeOptions(this.options, spec);
    this.showKind();
    this.showOptions();
  }

  /** The folded options say which of them are set. */
  showOptions() {
    const words = ({ dataset: { key }, type, value }) =>
      key === "limit" && value === "1" ? "the first match" : type === "checkbox" ? key : `${key} ${value}`;
    const set = this.options.filter((control) => control.dataset.key !== "message" && valueOf(control) !== null);
    this.parts.summary.textContent = set.length ? `Options: ${set.map(words).join(", ")}` : "Options";
  }

  showKind() {
    Object.assign(this.parts.source, { hidden: !this.kind, placeholder: HINTS[this.kind] ?? "" });
    if (this.parts.message) this.parts.message.hidden = (this.kind || this.parent.kind) !== "pattern";
    if (this.parts.fields) this.fields.forEach((field) => field.showKind());
  }

  addField(name, spec) {
    const field = new Rule("fields", name, spec, this);
    this.parts.fields.append(field.element);
    return field;
  }

  read(path) {
    this.parts.name.dataset.path = path;
    this.parts.source.dataset.path = `${path}.${this.kind}`;
    const spec = { ...(this.kind && { [this.kind]: this.source }), ...readOptions(this.options, path) };
    if (!this.parts.fields) return spec;
    this.parts["pick-field"].dataset.path = `${path}.fields`;
    return { ...spec, fields: {}, ...readRules(this.fields, path) };
  }
}

export function readRules(listed, path) {
  const sections = {};
  for (const rule of listed) {
    const section = (sections[rule.section] ??= Object.create(null));
    if (!rule.name || rule.name in section) {
      rule.parts.name.dataset.path = "unnamed";
      throw new ApiError({ message: rule.name ? "another rule has this name" : "this rule needs a name", path: ["unnamed"] });
    }
    section[rule.name] = rule.read(`${path}.${rule.section}.${rule.name}`);
  }
  return sections;
}

export const topRules = () => rulesIn($("#rule-list"));

export function addRule(section, name, spec) {
  const rule = new Rule(section, name, spec);
  $("#rule-list").append(rule.element);
  return rule;
}

export function addRules(template) {
  for (const section of Object.keys(SECTIONS)) {
    for (const [name, spec] of Object.entries(template[section] ?? {})) addRule(section, freeName(name, topRules()), spec);
  }
}

export function freeName(wanted, siblings) {
  const taken = new Set(siblings.map((rule) => rule.name));
  let name = wanted;
  for (let number = 2; taken.has(name); number++) name = `${wanted}_${number}`;
  return name;
}
