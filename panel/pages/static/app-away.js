// The page that stands in while eternego is away. It gives way to the real one.

async function lookAgain() {
  const response = await fetch("/healthz", { signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  if (!response?.ok) setTimeout(lookAgain, 2000);
  else if (location.pathname === "/app/away") location.replace("/");
  else location.reload();
}

setTimeout(lookAgain, 2000);
