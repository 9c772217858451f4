// The selection assistant: the page's content, the candidate selectors, and the chosen one's matches.
import { ApiError, post } from "./api.js";
import { $, $$, count, h, on, sentence } from "./dom.js";
import * as frame from "./frame.js";

const MOST_TEXTS = 400;
const dialog = $("#assistant");
const WORDS = {
  field: ["Pick a value", "Click what you want to keep."],
  group: ["Pick a list", "Click anything in one of its rows."],
  column: ["Pick a field of the list", "Click it in any one of the outlined rows."],
};
let session;

/**
 * Resolves, once the user has chosen, to {css, rule, name, single, distinct, then}; or to null.
 * `task` has the request's fixed part (target, within, css), `snapshot` gives the page, and `quick` offers to finish.
 */
export function pick(task, { snapshot, name = "", quick = false }) {
  const [title, help] = WORDS[task.within ? "column" : task.target];
  $("#assistant-title").textContent = title;
  $("#assistant-help").replaceChildren(help, h("span", { className: "keys" }, " Shift-click adds an example, and Alt-click rules one out."));
  $("#picked-name").value = name;
  $("#watch-this").hidden = $("#target-field").hidden = !quick;
  $("#use").className = quick ? "" : "primary";
  $("#use-more").hidden = task.target === "group" || Boolean(name);
  return new Promise((resolve) => {
    session = { task, quick, resolve, named: Boolean(name), elements: [], counter: [], rows: [], turn: 0 };
    show({ choices: [], trail: [] });
    if (!dialog.open) dialog.showModal();
    start(session, snapshot);
  });
}

export const close = () => dialog.close();

async function start(own, snapshot) {
  showContent("Loading the page…");
  try {
    const { id, noscript, remove } = await snapshot();
    Object.assign(own, { id, task: { ...own.task, noscript, remove } });
    await frame.load(`/snapshots/${id}/page?noscript=${noscript}`, clicked);
    if (own === session) await ask();
    showContent("");
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    showContent(sentence(error.message));
  }
}

function showContent(state = $("#assistant-state").textContent) {
  const asText = $("#show-text").ariaPressed === "true";
  $("#assistant-state").textContent = state;
  $("#frame").hidden = Boolean(state) || asText;
  $("#text-view").hidden = Boolean(state) || !asText;
  if (asText && !state) showTexts();
}

function showTexts() {
  const wanted = $("#text-filter").value.trim().toLowerCase();
  const found = frame.texts(session.rows).filter(([, text]) => text.toLowerCase().includes(wanted));
  const choice = ([number, text]) =>
    h("label", {}, h("input", { type: "radio", name: "text", value: number, checked: session.elements[0] === number }), h("span", {}, text));
  const rest = found.length - MOST_TEXTS;
  const notes = rest > 0 ? [`${count(rest, "more text")}; type to narrow them down.`] : found.length ? [] : ["No text matches."];
  $("#texts").replaceChildren(...found.slice(0, MOST_TEXTS).map(choice), ...notes.map((note) => h("p", {}, note)));
}

function clicked(number, { shiftKey = false, altKey = false, widen = true } = {}) {
  const others = (numbers) => numbers.filter((each) => each !== number);
  const { elements, counter } = session;
  if (altKey && others(elements).length) Object.assign(session, { elements: others(elements), counter: [...counter, number] });
  else if (shiftKey) Object.assign(session, { elements: [...others(elements), number], counter: others(counter) });
  else Object.assign(session, { elements: [number], counter: [] });
  ask(widen);
}

async function ask(widen = true) {
  const own = session;
  const turn = ++own.turn;
  const { task, elements, counter } = own;
  frame.mark("chosen", elements);
  setReady(false);
  let picked;
  try {
    picked = await post(`/api/v1/snapshots/${own.id}/pick`, { ...task, elements, counter, widen });
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    picked = { choices: [], trail: [], rows: own.rows, fault: sentence(error.message) };
  }
  if (own === session && turn === own.turn) show(picked);
}

function show(picked) {
  Object.assign(session, { picked, rows: picked.rows ?? [] });
  frame.mark("row", session.rows);
  const candidate = ({ css, count: matches, best }, index) =>
    h("label", {}, h("input", { type: "radio", name: "candidate", value: index, checked: best }), h("code", {}, css || "The row itself"),
      best && picked.choices.length > 1 && h("span", { className: "badge good" }, "Best"), h("span", { className: "muted" }, count(matches, "match", "matches")));
  const note = h("p", { role: picked.fault ? "alert" : null }, picked.fault ?? "Select something in the page, and the selectors that reach it appear here.");
  $("#candidates").replaceChildren(...(picked.choices.length ? picked.choices.map(candidate) : [note]));
  $("#trail").replaceChildren(...picked.trail.flatMap(({ element, label }, index, trail) =>
    [index ? "›" : "", h("button", { type: "button", value: element, ariaCurrent: index === trail.length - 1 ? "true" : null }, label)]));
  if (picked.name && !session.named) $("#picked-name").value = picked.name;
  $("#below-field").hidden = !session.quick || picked.rule?.as !== "price";
  $("#hide-chosen").hidden = !session.elements.length || !frame.coverAround(session.elements[0]);
  showMatches();
}

const chosen = () => session.picked.choices[$("#candidates :checked")?.value];

function setReady(ready) {
  for (const button of $$("#assistant-form button")) button.disabled = !ready;
}

function showMatches() {
  const choice = chosen();
  const matches = choice?.matches ?? [];
  const cut = choice?.count > matches.length ? `The first ${matches.length} of ` : "";
  $("#match-count").textContent = choice ? cut + count(choice.count, "match", "matches") : "";
  $("#matches").replaceChildren(...matches.map(({ element, text }) => h("li", { onclick: () => frame.reveal(element) }, text || "(no text)")));
  frame.mark("match", matches.map(({ element }) => element));
  const many = choice?.count > (session.task.within ? session.rows.length : 1);
  $("#first-field").hidden = !many || session.task.target === "group";
  $("#first-field span").textContent = session.task.within ? "Keep only the first in each row" : "Keep only the first";
  $("#first").checked = Boolean(choice?.single && (!many || choice.best));
  setReady(Boolean(choice));
}

function finish(then) {
  const { css, matches, count: number } = chosen();
  const { rule, name } = session.picked;
  const distinct = number === session.rows.length && new Set(matches.map(({ text }) => text)).size === matches.length;
  session.resolve({ css, rule, then, distinct, single: $("#first").checked, name: $("#picked-name").value.trim() || name });
}

on("change", "#candidates input", showMatches);
on("change", "#texts input", (radio) => clicked(Number(radio.value)));
on("input", "#text-filter", showTexts);
on("input", "#picked-name", () => (session.named = true));
on("click", "#trail button", (button) => clicked(Number(button.value), { widen: false }));
on("click", "#hide-chosen", () => {
  frame.hide(frame.coverAround(session.elements[0]));
  session.elements = [];
  ask();
});
on("click", "#show-page, #show-text", (button) => {
  for (const tab of button.parentNode.children) tab.ariaPressed = String(tab === button);
  showContent();
});
on("submit", "#assistant-form", (_, event) => {
  event.preventDefault();
  finish(event.submitter.value === "watch" && !session.quick ? "use" : event.submitter.value);
});
dialog.addEventListener("close", () => dialog.open || session.resolve(null));
