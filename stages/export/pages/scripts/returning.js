// Coming back to the index as it was left. A browser can't, since an answer comes late, and the link is no Back.

const PLACE = `place ${location.pathname.replace(/index\.html$/, "")}`;
history.scrollRestoration = "manual";

addEventListener("pagehide", () => {
  const anchor = all("li[data-key], .meeting").find((each) => each.checkVisibility() && each.getBoundingClientRect().top >= 0);
  sessionStorage[PLACE] = JSON.stringify({
    asked: location.hash,
    filtered: byId("filter").value,
    opened: all("details[data-key]").map((each) => [each.dataset.key, each.open]),
    anchor: scrollY && anchor && [anchor.dataset.key, anchor.getBoundingClientRect().top],
  });
});

async function comeBack() {
  const { asked, filtered = "", opened = [], anchor } = JSON.parse(sessionStorage[PLACE] ?? "{}");
  if (asked && !location.hash) history.replaceState(null, "", asked);
  byId("filter").value = filtered;
  filter();
  for (const [key, isOpen] of opened) if (withKey(key)) withKey(key).open = isOpen;
  const scrollToAnchor = () => anchor && withKey(anchor[0]) && scrollBy(0, withKey(anchor[0]).getBoundingClientRect().top - anchor[1]);
  scrollToAnchor();
  await showFound();
  scrollToAnchor();
}
comeBack();
