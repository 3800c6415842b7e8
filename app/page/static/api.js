// Requests to the public API. Paths are relative, so the page also works behind a proxy's prefix.

import { askForKey, authorization } from "./key.js";

class Problem extends Error {
  constructor({ code, detail }) {
    super(detail);
    this.code = code;
  }
}

/** Leaves out what is empty, and repeats a name for each item of a list. */
export function pairsOf(fields) {
  return Object.entries(fields).flatMap(([name, value]) =>
    [value]
      .flat()
      .filter((each) => (each ?? "") !== "")
      .map((each) => [name, each]),
  );
}

/** The response, once it is a success. Asks for a key as often as one is refused. */
export async function send(method, path, { query = {}, body, signal } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const search = String(new URLSearchParams(pairsOf(query)));
  for (;;) {
    const sent = authorization();
    const headers = { ...sent, ...(isJson && { "Content-Type": "application/json" }) };
    const request = { method, headers, signal, body: isJson ? JSON.stringify(body) : body };
    const response = await fetch(search ? `${path}?${search}` : path, request).catch((error) => {
      const cure = body instanceof FormData ? ", and that the file has not changed since you chose it" : "";
      throw signal?.aborted
        ? error
        : new Problem({ code: "unreachable", detail: `Shoal did not answer. Check that it is running${cure}.` });
    });
    if (response.ok) return response;
    if (response.status !== 401) {
      const unexplained = {
        code: "unreachable",
        detail: `The server answered ${response.status} ${response.statusText}.`,
      };
      throw new Problem(await response.json().catch(() => unexplained));
    }
    // Another request may have got a new key meanwhile.
    if (sent.Authorization === authorization().Authorization) await askForKey({ wasRefused: !!sent.Authorization });
  }
}

const answer = async (...request) => (await send(...request)).json();
export const get = (path, query, signal) => answer("GET", path, { query, signal });
export const post = (path, body, query, signal) => answer("POST", path, { body, query, signal });
export const patch = (path, body) => answer("PATCH", path, { body });
export const remove = (path) => send("DELETE", path);
export const isActive = ({ status }) => status === "queued" || status === "running";

/** Asks again until the job or comparison at `path` has ended, and returns it. A restart of the service is waited out. */
export async function poll(path, onAnswer, signal) {
  for (let pause = 200; ; pause = Math.min(pause * 1.3, 1500)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    try {
      const now = await get(path, {}, signal);
      onAnswer(now);
      if (!isActive(now)) return now;
    } catch (error) {
      if (!["unreachable", "database_unavailable"].includes(error.code)) throw error;
    }
  }
}
