// The index, while it is served: search and ask, tick actions, drop files, export and forget.

const REFRESH_MS = 4000;
const LIVE = "#actions, #queue, #months";
const shownSources = all(LIVE).map((part) => part.outerHTML);
let lastAsked = 0;

async function refresh() {
  const fresh = all(LIVE, parsed(await (await request("index.html")).text()).body);
  all(LIVE).forEach((old, index) => {
    if (fresh[index].outerHTML === shownSources[index]) return;
    shownSources[index] = fresh[index].outerHTML;
    old.replaceWith(fresh[index]);
  });
  filter();
}

async function keepFresh() {
  if (!document.hidden && document.querySelector("#queue :is(.waiting, .running)")) await refresh().catch(() => {});
  setTimeout(keepFresh, REFRESH_MS);
}
setTimeout(keepFresh, REFRESH_MS);
addEventListener("pageshow", ({ persisted }) => persisted && refresh().catch(() => {}));

// The address holds what was asked, so that Back from a meeting finds it again.
async function showFound() {
  const [kind, typed] = [...new URLSearchParams(location.hash.slice(1))][0] ?? [];
  const [number, found] = [++lastAsked, byId("found-in-all")];
  if (!["search", "ask"].includes(kind) || !typed) return found.replaceChildren();
  byId("wanted").value = typed;
  found.replaceChildren(made("p", { className: "quiet", textContent: words.looking }));
  const content = await request(`.${kind}?${new URLSearchParams({ q: typed, language: document.documentElement.lang })}`)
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
showFound();

on("change", "#actions input", async (box) => {
  box.disabled = true;
  try {
    const { notes } = await (await request(".action", "POST", { id: box.value, done: box.checked })).json();
    tell([words.saved, ...notes], notes.length > 0);
  } catch (error) {
    box.checked = !box.checked;
    tell([error.message], true);
  }
  box.disabled = false;
});

// Unlike fetch, this tells how far it is.
function upload(file, showShare) {
  return new Promise((resolve) => {
    const sending = new XMLHttpRequest();
    sending.open("PUT", `.inbox?${new URLSearchParams({ name: file.name, modified_ms: Math.max(0, file.lastModified) })}`);
    sending.upload.onprogress = ({ loaded, total }) => showShare(Math.floor((100 * loaded) / total));
    sending.onerror = () => resolve([`${file.name}: ${words.not_sent}`]);
    sending.onload = () => {
      const notes = sending.status === 200 ? JSON.parse(sending.responseText).notes : [sending.responseText];
      resolve(notes.length ? notes : [`${file.name}: ${words.in_inbox}`]);
    };
    sending.send(file);
  });
}

async function take(files) {
  const lines = [];
  for (const file of files) {
    const showShare = (share) => tell([...lines, `${file.name}: ${share}%`], true);
    lines.push(...(file.size > editing.most_bytes ? [`${file.name}: ${words.too_large}`] : await upload(file, showShare)));
  }
  tell(lines, true);
  await refresh().catch(() => {});
}

on("change", "#files", (field) => take([...field.files]).then(() => (field.value = "")));
for (const type of ["dragover", "dragleave", "drop"]) {
  document.addEventListener(type, (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", type === "dragover");
    if (type === "drop") take([...event.dataTransfer.files]);
  });
}

const folderOf = (button) => button.closest(".meeting").dataset.folder;
on("click", ".export", (button) => openExport(folderOf(button)));
on("click", ".forget", (button) => {
  const [folder, meeting] = [folderOf(button), button.closest(".meeting")];
  byId("forgotten").textContent = all("h3, time, .file", meeting).map((each) => each.textContent).join(" · ");
  openForm(byId("forget-dialog"), async () => {
    const { removed, left } = await (await request(`${folder}/report.html`, "DELETE")).json();
    tell([`${words.gone} ${removed.join("; ")}`, `${words.not_gone} ${left.join("; ")}`], true);
    await Promise.all([refresh(), showFound()]);
  });
});
