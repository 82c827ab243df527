// Searching and asking, in the served index.

let lastAsked = 0;

// The address holds what was asked, so that Back from a meeting finds it again.
async function showFound() {
  const [kind, typed] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  const [number, found] = [++lastAsked, byId("found-in-all")];
  if (!["search", "ask"].includes(kind) || !typed) return found.replaceChildren();
  byId("wanted").value = typed;
  found.replaceChildren(made("p", { className: "quiet", textContent: words.looking }));
  const content = await request(`.${kind}?${new URLSearchParams({ q: typed })}`)
    .then(async (reply) => [...parsed(await reply.text()).body.children])
    .catch((error) => [made("p", { className: "problem", textContent: error.message })]);
  if (number === lastAsked) found.replaceChildren(...content);
}

function look(kind) {
  history.replaceState(null, "", `#${new URLSearchParams({ [kind]: byId("wanted").value.trim() })}`);
  showFound();
}
// Enter takes a question for one.
on("submit", "#looking", (_, event) => {
  event.preventDefault();
  look(/[?？]\s*$/.test(byId("wanted").value) ? "ask" : "search");
});
on("click", "#looking [type=button]", (button) => look(button.value));
on("input", "#wanted", (field) => field.value || look("search"));
