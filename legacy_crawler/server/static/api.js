/** The HTTP client of the console. Each request carries the stored API token. */

const TOKEN_KEY = "legacy-crawler-token";

export class ApiError extends Error {
  /** @param {string} message @param {number} status @param {ValidationError[]} validationErrors */
  constructor(message, status, validationErrors = []) {
    super(message);
    this.status = status;
    this.validationErrors = validationErrors;
  }
}

/** Move the `token` query parameter to localStorage, so that it is not displayed or bookmarked. */
export function storeTokenFromUrl() {
  const token = new URLSearchParams(location.search).get("token");
  if (!token) return;
  localStorage.setItem(TOKEN_KEY, token);
  history.replaceState(null, "", `/${location.hash}`);
}

export function signOut() {
  localStorage.removeItem(TOKEN_KEY);
  location.assign("/?token=");
}

/**
 * Put the token in the query string, for images and downloads, which cannot send a header.
 * @param {string} path
 * @param {JsonObject} query
 */
export function buildAuthenticatedUrl(path, query = {}) {
  return `${path}?${new URLSearchParams({ ...query, token: localStorage.getItem(TOKEN_KEY) ?? "" })}`;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body] A string is sent unchanged, any other value as JSON.
 */
export async function sendRequest(method, path, body) {
  const response = await fetch(path, {
    method,
    headers: { Authorization: `Bearer ${localStorage.getItem(TOKEN_KEY) ?? ""}` },
    body: typeof body === "string" ? body : JSON.stringify(body),
  }).catch(() => {
    throw new ApiError("The server is unreachable. Check that it is still running.", 0);
  });
  if (response.ok) return response;
  if (response.status === 401) signOut();
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(
    error?.message ?? `The server responded with HTTP status ${response.status}.`,
    response.status,
    error?.data?.problems,
  );
}

/**
 * Return the `data` member of the JSON response, or null for status 204.
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function requestJson(method, path, body) {
  const response = await sendRequest(method, path, body);
  return response.status === 204 ? null : (await response.json()).data;
}

/** @param {string} runId @param {JsonObject} view @returns {Promise<JsonObject[]>} */
export async function fetchItems(runId, view) {
  return (
    await sendRequest("GET", `/v2/datasets/${runId}/items?${new URLSearchParams(view)}`)
  ).json();
}
