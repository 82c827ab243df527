// The index, while it is served: keeping it current, the queue, actions, sending and forgetting.

const [BUSY_MS, IDLE_MS] = [1500, 5000];
const LIVE = "#queue, #actions, #series, #notes, #months";
const shownSources = new Map(all(LIVE).map((part) => [part.id, part.outerHTML]));
const keyOf = (element) => element.closest("[data-key]").dataset.key;

// What the user has opened or closed stays so.
function replaceParts(page) {
  const restoreFocus = rememberFocus();
  for (const fresh of all(LIVE, page.body).filter((part) => part.outerHTML !== shownSources.get(part.id))) {
    shownSources.set(fresh.id, fresh.outerHTML);
    for (const part of all("details", fresh)) part.open = withKey(part.dataset.key)?.open ?? part.open;
    byId(fresh.id).replaceWith(fresh);
  }
  filter();
  restoreFocus();
}

const fetched = async (url) => parsed(await (await request(url)).text());
const refresh = async () => replaceParts(await fetched("index.html"));

// A run may have died with the server, so nothing may go on saying that it runs.
function showNoAnswer() {
  for (const status of all("#queue .busy .status")) status.textContent = words.unknown;
  for (const headway of all("#queue .headway")) headway.remove();
  shownSources.delete("queue");
}

async function refreshQueue() {
  const page = await fetched(".queue").catch((error) => error.status || showNoAnswer());
  byId("no-answer").hidden = Boolean(page);
  if (!(page instanceof Document)) return;
  if (page.getElementById("queue").dataset.deliveries === byId("queue").dataset.deliveries) replaceParts(page);
  else await refresh().catch(() => {});
}

async function keepFresh(sinceMs = 0) {
  const isDue = sinceMs >= IDLE_MS || document.querySelector("#queue .busy");
  if (isDue && !document.hidden) await refreshQueue();
  setTimeout(keepFresh, BUSY_MS, isDue ? 0 : sinceMs + BUSY_MS);
}
setTimeout(keepFresh, BUSY_MS);
addEventListener("pageshow", ({ persisted }) => persisted && refresh().catch(() => {}));

async function ask(url, method, form, done = []) {
  const { notes } = await (await request(url, method, form)).json();
  tell([...done, ...notes], notes.length > 0);
}

on("click", "#queue .start", (button) => ask(".queue", "POST", { key: keyOf(button) }).catch(tellProblem).then(refreshQueue));
on("click", "#queue .remove", (button) => {
  byId("removed").textContent = button.closest("li").querySelector("bdi").textContent;
  openForm(byId("remove-dialog"), () => ask(".queue", "DELETE", { key: keyOf(button) }).then(refreshQueue));
});

let lastTick = Promise.resolve();
on("change", "#actions input", (box) => {
  const done = box.checked;
  lastTick = lastTick.then(() => ask(".action", "POST", { ids: box.value.split(" "), done }, [words.saved])).catch((error) => {
    box.checked = !done;
    tellProblem(error);
  });
});

on("change", "#language", (choice) => ask(".language", "POST", { language: choice.value }).then(() => location.reload(), tellProblem));
on("click", ".send", (button) => openSending(keyOf(button)));
on("click", ".forget", (button) => {
  const [folder, meeting] = [keyOf(button), button.closest(".meeting")];
  byId("forgotten").textContent = all("h3, time, .file", meeting).map((each) => each.textContent).join(" · ");
  openForm(byId("forget-dialog"), async () => {
    const { removed, left } = await (await request(`${folder}/report.html`, "DELETE")).json();
    tell([`${words.gone} ${removed.join("; ")}`, `${words.not_gone} ${left.join("; ")}`], true);
    await Promise.all([refresh(), showFound()]);
  });
});
