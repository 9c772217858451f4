// Importing another tool's file, with a dry run first, and applying a watch file.
import { path, request } from "./api.js";
import { $, count, h, sentence } from "./dom.js";
import { busy, go } from "./feedback.js";
import { clearFaults, showFault } from "./forms.js";

const MOST = 500;
const form = $("#import");
const watches = (number) => count(number, "watch", "watches");
const BADGES = { created: ["good", "New"], present: ["", "Already here"], skipped: ["bad", "Skipped"] };

function entry({ name, url, outcome, settings, versions, omissions }, isStored) {
  const [tone, word] = BADGES[outcome];
  const brought = [...settings, ...(versions ? [count(versions, "version")] : [])];
  const title = isStored && outcome !== "skipped" ? h("a", { className: "name", href: path`/watches/${name}` }, name) : h("b", {}, name);
  return h("li", {},
    h("div", { className: "line" }, title, h("span", { className: `badge ${tone}` }, word), h("span", { className: "muted cut" }, url)),
    outcome === "created" && brought.length > 0 && h("p", { className: "muted" }, `With ${brought.join(", ")}`),
    omissions.map(({ what, why }) => h("p", { className: "fault" }, sentence(outcome === "skipped" ? why : `without ${what}: ${why}`))));
}

function show(report) {
  const number = (outcome) => report.watches.filter((watch) => watch.outcome === outcome).length;
  const created = `${watches(number("created"))} ${report.dry_run ? "would be " : ""}created`;
  $("#summary").textContent = `${report.source}: ${created}, ${number("present")} already here, ${number("skipped")} skipped`;
  $("#confirm").textContent = `Import ${watches(number("created"))}`;
  $("#confirm").hidden = !report.dry_run || !number("created");
  $("#onward").hidden = report.dry_run;
  // Those that need a look come first, and none of them is left out.
  const flawed = report.watches.filter((watch) => watch.omissions.length);
  const whole = report.watches.filter((watch) => !watch.omissions.length);
  const notes = whole.length > MOST ? [`and ${whole.length - MOST} more, with nothing left out`] : [];
  $("#entries").replaceChildren(h("li", { hidden: !report.notes.length }, report.notes.map((note) => h("p", {}, sentence(note)))));
  for (const watch of [...flawed, ...whole.slice(0, MOST)]) $("#entries").append(entry(watch, !report.dry_run));
  $("#entries").append(...notes.map((note) => h("li", { className: "muted" }, note)));
  $("#report").hidden = false;
}

function send(control, dryRun) {
  const [file] = form.file.files;
  if (!file) return;
  clearFaults(form);
  $("#report").hidden = dryRun;
  busy(control, async () => show(await request("POST", path`/api/v1/imports?name=${file.name}&dry_run=${dryRun}`, file)),
    (error) => showFault(form, Object.assign(error, { path: ["file"] })));
}

$("#apply").addEventListener("submit", (event) => {
  event.preventDefault();
  const file = new Blob(event.target.file.files, { type: "application/yaml" });
  busy(event.submitter, async () => {
    const { created, updated, unchanged, notes } = await request("POST", "/api/v1/apply", file);
    go("/", `${watches(created.length)} created, ${updated.length} updated, ${unchanged.length} unchanged.`, ...notes);
  }, ({ message, path: keys }) => {
    const place = keys.map((key) => (typeof key === "number" ? key + 1 : key)).join(" › ");
    showFault(event.target, { message: place ? `in ${place}: ${message}` : message, path: ["file"] });
  });
});

form.file.addEventListener("change", () => send(form.file, true));
$("#confirm").addEventListener("click", () => send($("#confirm"), false));
send(form.file, true); // a file may have been chosen before this ran
