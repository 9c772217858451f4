import { ApiError } from "./api.js";
import { $, h, sentence } from "./dom.js";

export function toast(text, { bad = false } = {}) {
  const note = h("p", { className: bad ? "bad" : "" }, text);
  $("#toasts").append(note);
  setTimeout(() => note.remove(), 3500 + 50 * text.length);
}

/** Go to another page, and say these things there. */
export function go(url, ...texts) {
  sessionStorage.toasts = JSON.stringify(texts.filter(Boolean));
  location.assign(url);
}

export function showCarriedToasts() {
  JSON.parse(sessionStorage.toasts ?? "[]").forEach((text) => toast(text));
  delete sessionStorage.toasts;
}

/** Whether the user agrees. With no `yes`, it only tells. */
export function ask(title, yes, ...content) {
  const dialog = $("#question");
  $("#question-title").textContent = title;
  $("#question-body").replaceChildren(...content);
  $("#question-yes").textContent = yes ?? "OK";
  $("[data-close]", dialog).hidden = !yes;
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"), { once: true }));
}

/** Run a button's work once at a time, and report what the server refused. */
export async function busy(button, work, report = (error) => toast(sentence(error.message), { bad: true })) {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    report(error);
  } finally {
    button.ariaBusy = null;
  }
}

/** Resolves to "remove", "purge" or null. */
export async function askRemoval(what) {
  const purge = h("input", { type: "checkbox" });
  const agreed = await ask(`Remove ${what}?`, "Remove", h("p", { className: "muted" }, "The history is kept, unless you delete it too."),
    h("label", { className: "check" }, purge, "Delete the history for good"));
  return agreed ? (purge.checked ? "purge" : "remove") : null;
}
