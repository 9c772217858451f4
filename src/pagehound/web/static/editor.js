// The template editor: its rules, as controls or as YAML, with the assistant and a live preview.
import { ApiError, path, post } from "./api.js";
import * as assistant from "./assistant.js";
import { $, $$, debounced, h, on, sentence } from "./dom.js";
import { busy, toast } from "./feedback.js";
import { clearFaults, completeAddress, guardEdits, linkSwitches, settingsOf, showFault } from "./forms.js";
import { previewOf } from "./preview.js";
import { addRule, addRules, freeName, readOptions, readRules, ruleAt, topRules, writeOptions } from "./rules.js";

const root = $("#rules");
const options = $$("#template-options [data-key]");
const shared = new Map(Object.entries(JSON.parse($("#shared").dataset.rules)));

function showSource() {
  const chosen = $("#shared").value;
  root.hidden = Boolean(chosen);
  $("#shared-note").hidden = !chosen;
  $("#shared-link").href = path`/templates/${chosen}`;
}

export class Editor {
  /** `watch` names the watch whose stored settings fetch the page. */
  constructor(form, watch) {
    Object.assign(this, { form, watch, turn: 0, saved: guardEdits(form) });
    showSource();
    on("change", "#shared", () => {
      showSource();
      this.preview();
    });
    this.write(JSON.parse(root.dataset.rules));
    linkSwitches(form);
    const later = debounced(() => this.preview(), 250);
    root.addEventListener("input", () => {
      $("#no-rules").hidden = topRules().length > 0;
      later();
    });
    on("change", "[data-fetch]", () => this.reload());
    on("click", "#reload", () => this.reload());
    on("click", "[data-add], .rule button, #to-yaml, #from-yaml", (button) =>
      busy(button, () => this.act(button), (error) => showFault(form, error)));
    // Another site's link must not make the server fetch an address of its choice.
    if (watch || document.referrer.startsWith(`${location.origin}/`)) this.preview();
  }

  /** Call `save` when the form is sent, and mark the field that the server refuses. */
  onSubmit(save) {
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      completeAddress(this.form.elements.url);
      const button = event.submitter ?? $(".submit button", this.form);
      busy(button, () => save(button), (error) => showFault(this.form, error));
    });
  }

  write(template) {
    $("#rule-list").replaceChildren();
    addRules(template);
    writeOptions(options, template);
    $("#no-rules").hidden = topRules().length > 0;
  }

  async read() {
    if (!$("#yaml-form").hidden) return (await post("/api/v1/yaml/template", { yaml: $("#yaml").value })).template;
    for (const control of $$("[data-path=unnamed]", root)) delete control.dataset.path;
    return { ...readRules(topRules(), "template"), ...readOptions(options, "template") };
  }

  async rules() {
    return shared.get($("#shared").value) ?? this.read();
  }

  /** As a setting: a shared template's name, the rules themselves, or null. */
  async template() {
    const rules = $("#shared").value || (await this.read());
    return Object.keys(rules).length ? rules : null;
  }

  reload() {
    completeAddress(this.form.elements.url);
    this.taken = null;
    this.preview();
  }

  /** The page is fetched once, until its address or how it is fetched changes. */
  snapshot() {
    this.taken ??= (async () => {
      if (!this.form.elements.url.value.trim()) throw new ApiError({ message: "enter a page's address first", path: ["url"] });
      const settings = await settingsOf($$("[data-fetch] [name]", this.form), { edits: Boolean(this.watch) });
      return post(path`/api/v1/snapshots?watch=${this.watch ?? ""}`, settings);
    })();
    return this.taken;
  }

  async preview() {
    if (!this.form.elements.url.value.trim()) return;
    const turn = ++this.turn;
    const show = (...content) => turn === this.turn && $("#preview").replaceChildren(...content);
    if (!this.taken) show(h("p", { className: "muted" }, "Loading the page…"));
    try {
      const { id } = await this.snapshot();
      const template = await this.rules();
      const found = await post(`/api/v1/snapshots/${id}/extract`, { template });
      show(...previewOf(found, { plain: !(template.fields || template.groups || template.searches) }));
      if (turn === this.turn) clearFaults(root);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.kind === "not_found") this.taken = null; // the server no longer keeps it
      const inRules = ["template", "yaml", "unnamed"].includes(error.path[0]);
      if (inRules && turn === this.turn) showFault(root, error, { focus: false });
      show(h("p", { className: inRules ? "muted" : "fault" }, inRules ? "The preview goes on once the marked rule is complete." : sentence(error.message)));
    }
  }

  async act(button) {
    const rule = button.closest(".rule") && ruleAt(button);
    const written = (added) => added.parts.source.focus();
    const actions = {
      "picked-field": () => this.pick("fields"),
      "picked-group": () => this.pick("groups"),
      field: () => written(addRule("fields", freeName("value", topRules()), {})),
      group: () => written(addRule("groups", freeName("rows", topRules()), {})),
      search: () => written(addRule("searches", freeName("search", topRules()), {})),
      suggested: () => this.suggest(),
      pick: () => this.pick(rule.section, { rule, parent: rule.parent }),
      "pick-field": () => this.pick("fields", { parent: rule }),
      "add-field": () => written(rule.addField(freeName("value", rule.fields), rule.kind === "pattern" ? {} : { [rule.kind]: "" })),
      remove: () => {
        rule.element.remove();
        (rule.parent?.parts["pick-field"] ?? $("[data-add]")).focus();
      },
      "to-yaml": () => this.showYaml(true),
      "from-yaml": () => this.showYaml(false),
    };
    await actions[button.dataset.add ?? button.dataset.part ?? button.id]();
    this.changed();
  }

  changed() {
    root.dispatchEvent(new Event("input", { bubbles: true }));
  }

  async showYaml(shown) {
    const template = await this.read();
    if (shown) $("#yaml").value = (await post("/api/v1/yaml/write", template)).yaml;
    else this.write(template);
    $("#yaml-form").hidden = !shown;
    $("#rule-form").hidden = shown;
    $(shown ? "#yaml" : "[data-add]").focus();
  }

  async suggest() {
    const { template } = await post(`/api/v1/snapshots/${(await this.snapshot()).id}/suggest`);
    addRules(template);
    toast("Added what the page offers. Remove what you do not need.");
  }

  /** Fill `rule`, or a new one, from the assistant. Resolves to the last choice. */
  async pick(section, { rule, parent, quick = false } = {}) {
    if (!this.form.elements.url.value.trim()) await this.snapshot();
    if (parent && (!["css", "xpath"].includes(parent.kind) || !parent.source.trim())) {
      throw new ApiError({ message: "fields can be picked once the list has a CSS or XPath selector", path: parent.parts.source.dataset.path?.split(".") });
    }
    const task = {
      target: section === "groups" ? "group" : "field",
      css: rule?.kind === "css" && rule.source.trim() && !rule.parts.source.ariaInvalid ? rule.source : null,
      ...(parent && { within: parent.source, within_xpath: parent.kind === "xpath" }),
    };
    const choice = await assistant.pick(task, { snapshot: () => this.pickable(), name: rule?.name, quick });
    if (!choice) return null;
    const filled = this.take(choice, section, rule, parent);
    this.changed();
    if (section === "groups" && !filled.fields.length) return this.pick("fields", { parent: filled });
    if (choice.then === "more") return this.pick(section, { parent, quick });
    assistant.close();
    return { ...choice, name: filled.name };
  }

  async pickable() {
    const taken = await this.snapshot();
    $("#template-options [data-key=noscript]").checked ||= taken.noscript && !topRules().length;
    const { noscript = false, remove = [] } = readOptions(options, "template");
    return { id: taken.id, noscript, remove };
  }

  take({ css, rule: found, name, single, distinct }, section, rule, parent) {
    const spec = { ...(css && { css }), ...found, ...(section === "fields" && single && { limit: 1 }) };
    if (rule) {
      const { [rule.kind]: _, fields, message, ...kept } = rule.read("picked");
      // A rule that had a selector keeps its options. Only whether it takes one match is chosen again.
      if (found && [undefined, "1"].includes(kept.limit)) kept.limit = spec.limit;
      rule.write(rule.source.trim() ? { ...kept, ...(css && { css }) } : { ...spec, ...kept });
      rule.parts.name.value = name;
      return rule;
    }
    if (!parent) return addRule(section, freeName(name, topRules()), spec);
    const field = parent.addField(freeName(name, parent.fields), spec);
    const key = parent.options.find((control) => control.dataset.key === "key");
    if (!key.value && distinct && single && !found?.as) key.value = field.name;
    parent.showOptions();
    return field;
  }
}
