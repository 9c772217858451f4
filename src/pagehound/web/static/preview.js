// What the rules find on the snapshot.
import { count, h, sentence } from "./dom.js";

const MOST = 30;
const muted = (text) => h("p", { className: "muted" }, text);
const warning = (text) => h("p", { className: "fault" }, sentence(text));
const more = (items) => items.length > MOST && muted(`and ${(items.length - MOST).toLocaleString("en")} more`);

function shown(value, length = 600) {
  if (Array.isArray(value)) return value.map((item) => shown(item, length)).join("\n");
  const text = value === null ? "" : typeof value === "object" ? JSON.stringify(value) : String(value);
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

function field(value, messages, length) {
  // The server has escaped every parameter in a message, and lets through only a few harmless tags.
  if (messages) return messages.slice(0, MOST).map((html) => h("div", { className: "rendered", innerHTML: html }));
  const values = [value ?? []].flat();
  return [...values.slice(0, MOST).map((item) => h("p", { className: "found" }, shown(item, length))), more(values)];
}

function table(name, rows) {
  if (!rows.length) return [];
  const head = h("tr", {}, Object.keys(rows[0]).map((column) => h("th", { scope: "col" }, column)));
  const body = rows.slice(0, MOST).map((row) => h("tr", {}, Object.values(row).map((cell) => h("td", {}, shown(cell, 160)))));
  const grid = h("table", {}, h("thead", {}, head), h("tbody", {}, body));
  return [h("div", { className: "scroll", tabIndex: 0, role: "region", ariaLabel: `Rows of ${name}` }, grid), more(rows)];
}

export function previewOf({ record, misses, messages }, { plain }) {
  if (record.error) return [warning(record.error.message)];
  const concerns = (rule, name) => rule === name || rule.startsWith(`${name}.`);
  const part = (name, title, content) => h("div", {}, h("h3", {}, title), content,
    Object.entries(misses).filter(([rule]) => concerns(rule, name)).map(([rule, why]) => warning(`nothing found for ${rule}: ${why}`)),
    record.problems.filter((problem) => concerns(problem.field, name)).slice(0, 3).map((problem) => warning(`“${shown(problem.raw, 80)}”: ${problem.message}`)));
  const titled = (name, value) => (Array.isArray(value) ? `${name} · ${count(value.length, "match", "matches")}` : name);
  return [
    ...Object.entries(record.fields).map(([name, value]) =>
      part(name, plain ? "The page's text" : titled(name, value), field(value, Object.hasOwn(messages, name) && messages[name], plain ? 3000 : 600))),
    ...Object.entries(record.groups).map(([name, rows]) => part(name, `${name} · ${count(rows.length, "row")}`, table(name, rows))),
    ...Object.entries(record.searches).map(([name, search]) =>
      part(name, name, h("p", {}, `${search.match ? "Yes" : "No"}, with ${count(search.count, "occurrence")}`))),
  ];
}
