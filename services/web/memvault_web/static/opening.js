// A link or a reload cannot carry this browser's key, so the server answers with this script, which asks again.
// It holds up the parser on purpose: the page then loads as any other, with its anchors, focus and scroll position.
{
  const { key, address } = document.currentScript.dataset;
  if (key) {
    localStorage.setItem("key", key);
    history.replaceState(null, "", address);
  }

  // The server writes times in this zone.
  const zone = encodeURIComponent(Intl.DateTimeFormat().resolvedOptions().timeZone);
  document.cookie = `memvault-zone=${zone}; path=/; max-age=31536000; samesite=strict`;

  const request = new XMLHttpRequest();
  request.open("GET", location.href, false);
  request.setRequestHeader("X-Memvault-Key", localStorage.getItem("key") ?? "");
  try {
    request.send();
    if (request.responseURL) history.replaceState(null, "", request.responseURL + location.hash);
    const isPage = request.getResponseHeader("Content-Type")?.startsWith("text/html");
    document.write(isPage ? request.responseText : "This file opens only by the link on its source's page.");
  } catch {
    document.write("The server cannot be reached. Is the tunnel up? Reload the page once it is.");
  }
}
