// Calls to the service, and who is signed in.

const UNREACHABLE = "The service cannot be reached. Check your connection, and try again.";

/** As /api/session gives it, once `signIn` is through. */
export const session = {};
export const isOperator = () => session.role === "operator";

/** The message names the cause and the fix. The status is 0 if no answer came. */
export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/** With the token of a link, or else with the cookie of an earlier visit. */
export async function signIn(token) {
  Object.assign(session, await (token ? post("/session", { token }) : get("/session")));
}

export const get = (path, query = {}) => call("GET", `${path}?${new URLSearchParams(query)}`);
export const post = (path, body) => call("POST", path, body);

export const researcher = (id) => `/researchers/${encodeURIComponent(id)}`;

export async function call(method, path, body) {
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": session.csrf_token ?? "" };
  const response = await fetch(`/api${path}`, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Refusal(0, UNREACHABLE);
  });
  return answer(response.status, await response.json().catch(() => null));
}

/** Resolves to the id of the upload. fetch() cannot report how much it has sent. */
export async function upload(files, onProgress) {
  const [request, body] = [new XMLHttpRequest(), new FormData()];
  for (const file of files) body.append("files", file);
  request.open("POST", "/api/uploads");
  request.setRequestHeader("X-CSRF-Token", session.csrf_token);
  request.responseType = "json";
  request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
  await new Promise((resolve, reject) => {
    request.onload = resolve;
    request.onerror = () =>
      reject(
        new Refusal(0, "The files could not be sent. They may be too large, or have changed since you chose them."),
      );
    request.send(body);
  });
  return answer(request.status, request.response).id;
}

function answer(status, body) {
  if (status < 300) return body;
  const refusal = new Refusal(
    status,
    body?.detail ?? `The service answered with status ${status}. Try again in a moment.`,
  );
  if (status === 401 && session.role) dispatchEvent(new CustomEvent("signedout", { detail: refusal }));
  throw refusal;
}
