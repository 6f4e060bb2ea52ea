// Asks the proxy for what changed. The next question waits for the last answer, so a slow page only asks less often.
const PAUSE_MS = 500;
const TIMEOUT_MS = 10_000;

export function saveToken(token) {
  // Unlike a cookie, this is not shared with other ports of the same host, where an agent may run a server.
  sessionStorage.setItem("token", token);
}

/** Moves the token out of the address bar, and so out of screenshots and the back button. */
export function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  saveToken(token);
  history.replaceState(null, "", location.pathname);
}

async function ask(cursor) {
  const token = sessionStorage.getItem("token");
  if (!token || /[^ -~]/.test(token)) return "locked";
  try {
    const response = await fetch(`api/feed?after=${encodeURIComponent(cursor)}`, {
      headers: { authorization: `Bearer ${token}` },
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.status === 401) return "locked";
    return response.ok ? await response.json() : "lost";
  } catch {
    return "lost";
  }
}

export async function follow({ update, locked, lost }) {
  let cursor = "";
  for (;;) {
    const answer = await ask(cursor);
    if (answer === "locked") {
      sessionStorage.removeItem("token");
      locked();
    } else if (answer === "lost") {
      lost();
    } else {
      cursor = answer.cursor;
      update(answer);
    }
    await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
  }
}
