// The page in the assistant's frame. None of its own scripts run; these listeners belong to the outer page.
import { $, $$ } from "./dom.js";

const NUMBER = "data-pagehound";
const frame = $("#frame");
let elements = new Map();

const numberOf = (element) => Number(element.getAttribute(NUMBER));

/** Resolves as soon as the page has its elements; its images may still be coming. */
export async function load(url, onPick) {
  const isThere = (page) => page?.URL === new URL(url, location).href && page.readyState !== "loading";
  if (isThere(frame.contentDocument)) return;
  let ended = false;
  frame.addEventListener("load", () => (ended = true), { once: true });
  frame.contentWindow.location.replace(url);
  while (!ended && !isThere(frame.contentDocument)) await new Promise((resolve) => setTimeout(resolve, 20));
  const page = frame.contentDocument;
  elements = new Map(page ? $$(`[${NUMBER}]`, page).map((element) => [numberOf(element), element]) : []);
  const at = (event) => event.target.closest?.(`[${NUMBER}]`);
  page?.addEventListener("mouseover", (event) => mark("hover", at(event) ? [numberOf(at(event))] : []));
  page?.documentElement.addEventListener("mouseleave", () => mark("hover", []));
  page?.addEventListener("mousedown", (event) => event.preventDefault());
  page?.addEventListener("click", (event) => {
    event.preventDefault();
    if (at(event)) onPick(numberOf(at(event)), event);
  });
}

export function mark(what, numbers) {
  const attribute = `${NUMBER}-${what}`;
  for (const element of frame.contentDocument ? $$(`[${attribute}]`, frame.contentDocument) : []) element.removeAttribute(attribute);
  for (const number of numbers) elements.get(number)?.setAttribute(attribute, "");
}

export const reveal = (number) => elements.get(number)?.scrollIntoView({ block: "nearest" });

/** The banner or backdrop that holds this element. Without its script, it would never go away. */
export function coverAround(number) {
  let cover = null;
  for (let element = elements.get(number); element && element.tagName !== "BODY"; element = element.parentElement) {
    if (frame.contentWindow.getComputedStyle(element).position === "fixed") cover = element;
  }
  return cover;
}

export const hide = (element) => element.setAttribute(`${NUMBER}-gone`, "");

/** Each element that has text of its own, as [number, text]. */
export function texts(within) {
  const rows = new Set(within.map((number) => elements.get(number)));
  const isInside = (element) => element && (rows.has(element) || isInside(element.parentElement));
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
  return [...elements]
    .filter(([, element]) => element.localName !== "style" && hasText(element) && (!rows.size || isInside(element)))
    .map(([number, element]) => [number, element.textContent.replace(/\s+/g, " ").trim().slice(0, 200)]);
}
