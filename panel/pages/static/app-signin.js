// Takes a browser to the panel's own name, where no other port of this machine is sent its session.
// The name is remembered in localStorage, which unlike a cookie belongs to one port.

const { host, link } = document.body.dataset;

/** @returns {Storage | undefined} nothing where the person has switched it off */
function storage() {
  try {
    return localStorage;
  } catch {
    return undefined;
  }
}

if (host && link) {
  const answer = await fetch(`//${host}/app/here`, { signal: AbortSignal.timeout(30_000) }).catch(() => undefined);
  const reached = answer?.status === 204;
  if (reached) storage()?.setItem("own-name", host);
  location.replace(reached ? `//${host}${link}` : `${link}&stay`);
} else {
  const known = storage()?.getItem("own-name");
  if (known) location.replace(`//${known}${location.pathname}${location.search}${location.hash}`);
}

export {};
