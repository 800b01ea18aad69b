const PATIENCE_MS = 20_000;
const GONE =
  "eigenlens label does not answer. Your work so far is saved: " +
  "start it again, and open the address that it prints.";

async function request(route, options) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const response = await fetch(`api/${route}`, { signal, priority: "high", ...options }).catch(
    () => null,
  );
  // 403 means that the server was started again, with another token.
  if (!response || response.status === 403) throw new Error(GONE);
  const answer = await response.json().catch(() => ({ error: "The server failed." }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

export const get = (route, query = {}) => request(`${route}?${new URLSearchParams(query)}`);

export const post = (route, body = {}) =>
  request(route, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
