const GONE = "eigenlens label does not answer; start it again, and open the address that it prints";

/** With a body it is a POST. Nothing times out, as a save may wait for another writer. */
export async function ask(route, body) {
  const headers = { "Content-Type": "application/json" };
  const post = body && { method: "POST", headers, body: JSON.stringify(body) };
  const response = await fetch(`api/${route}`, { priority: "high", ...post }).catch(() => null);
  // 403 means that the server was started again, with another token.
  if (!response || response.status === 403) throw new Error(GONE);
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
