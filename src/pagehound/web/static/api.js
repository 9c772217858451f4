import { $ } from "./dom.js";

export class ApiError extends Error {
  constructor({ kind, message, path = [] }) {
    super(message);
    Object.assign(this, { kind, path });
  }
}

/** A path with its names escaped: path`/api/v1/watches/${name}`. */
export const path = (parts, ...names) => String.raw({ raw: parts }, ...names.map(encodeURIComponent));

/** The response, if it is no refusal. */
export async function send(method, url, body) {
  let response;
  try {
    response = await fetch(url, {
      method,
      headers: { "X-CSRF-Token": $("meta[name=csrf]").content },
      body: body instanceof Blob || body === undefined ? body : JSON.stringify(body),
    });
  } catch {
    throw new ApiError({ kind: "network", message: "the server does not answer; is `pagehound serve` running?" });
  }
  if (response.ok) return response;
  if (response.status === 401) throw new ApiError({ kind: "token", message: "you are signed out; sign in again in another tab" });
  const reply = await response.json().catch(() => ({ error: { kind: "bug", message: "the server failed; its log says why" } }));
  throw new ApiError(reply.error);
}

export async function request(method, url, body) {
  const response = await send(method, url, body);
  return response.status === 204 ? null : response.json();
}

export const post = (url, body = {}) => request("POST", url, body);
