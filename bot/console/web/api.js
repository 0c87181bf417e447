// The session's key is kept in localStorage, which belongs to this host and port alone.
const slot = "roost.session";

export const signedIn = () => localStorage.getItem(slot) !== null;

function forget() {
  localStorage.removeItem(slot);
  dispatchEvent(new Event("storage")); // as other tabs hear of it
}

/** Posts to /api/NAME, or gets it if there is no input, and throws the gateway's own words if it refuses. */
export async function request(name, input, signal) {
  const key = localStorage.getItem(slot);
  const response = await fetch(`/api/${name}`, {
    method: input ? "POST" : "GET", body: JSON.stringify(input), signal,
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
  }).catch(() => { throw new Error("The gateway does not answer."); });
  if (response.ok) return response;
  if ([401, 429].includes(response.status) && key && name !== "console/sign-in" && key === localStorage.getItem(slot)) forget();
  const { error } = await response.json().catch(() => ({ error: `The gateway answered ${response.status}.` }));
  throw new Error(error);
}

export const call = async (name, input = {}) => (await request(name, input)).json();

export async function signIn(secret) {
  localStorage.setItem(slot, (await call("console/sign-in", { secret })).key);
}

export async function signOut() {
  await call("console/sign-out").finally(forget);
}

/** Yields a response's lines as they come. */
export async function* lines(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", chunk; !(chunk = await reader.read()).done;) {
    const whole = (rest + chunk.value).split("\n");
    rest = whole.pop();
    yield* whole;
  }
}

/** Follows the gateway's events until signal aborts. EventSource would not do, since it cannot send a header. */
export async function follow(signal, { onChange, onLost }) {
  for (let wait = 500; !signal.aborted; wait = Math.min(2 * wait, 10_000)) {
    try {
      for await (const line of lines(await request("events", undefined, signal))) {
        if (!line.startsWith("data: ")) continue;
        wait = 500;
        onChange(JSON.parse(line.slice("data: ".length)));
      }
    } catch {
      // However the stream ended, it is opened again.
    }
    if (!signal.aborted) onLost();
    await new Promise(resume => setTimeout(resume, wait));
  }
}
