// The Send dialog: what will go out, and the ways to hand it on.

let toSend;
const sendQuery = (more) => new URLSearchParams({ ...(byId("with-transcript").checked && { transcript: "on" }), ...more });

async function showPreview(folder) {
  toSend = { folder, ...(await (await request(`${folder}/.preview?${sendQuery()}`)).json()) };
  for (const holder of [byId("preview"), byId("to-print")]) holder.replaceChildren(...parsed(toSend.html).body.children);
  byId("preview").lang = byId("to-print").lang = toSend.language;
  byId("send-notes").replaceChildren(...toSend.notes.map((textContent) => made("li", { textContent })));
  byId("send-told").textContent = "";
}

function openSending(folder) {
  byId("with-transcript").checked = false;
  showPreview(folder).then(() => openDialog(byId("send-dialog")), tellProblem);
}

async function download(format) {
  const reply = await request(`${toSend.folder}/.export?${sendQuery({ format })}`);
  const name = decodeURIComponent(reply.headers.get("Content-Disposition").split("UTF-8''")[1]);
  made("a", { href: URL.createObjectURL(await reply.blob()), download: name }).click();
  return format === "eml" ? words.draft_downloaded : words.downloaded;
}

const tellInDialog = (message) => (byId("send-told").textContent = message);
on("change", "#with-transcript", () => showPreview(toSend.folder).catch((error) => tellInDialog(error.message)));
on("click", ".download", (button) => download(button.value).then(tellInDialog, (error) => tellInDialog(error.message)));
on("click", "#send-copy", () => tellInDialog(copyRich(toSend, byId("send-title"))));
on("click", "#send-print", () => print());
