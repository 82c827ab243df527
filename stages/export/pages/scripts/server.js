// Talking to `nightscribe open`, for both pages.

const TOLD_MS = 4000;
// Without its style, which this page's policy would refuse.
const parsed = (html) => new DOMParser().parseFromString(html.replace(/<style>[^]*?<\/style>/, ""), "text/html");
let editing = JSON.parse(byId("editing").textContent);
const { words } = editing;
let toldTimer;

async function request(url, method = "GET", form = undefined) {
  const headers = form && { "Content-Type": "application/json" };
  const reply = await fetch(url, { method, headers, body: form && JSON.stringify(form) }).catch(() => {
    throw new Error(words.no_server);
  });
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply;
}

// What needs reading stays until it is closed.
function tell(lines, stays = false, canUndo = false) {
  byId("told-undo").hidden = !canUndo;
  clearTimeout(toldTimer);
  byId("told-lines").replaceChildren(...lines.map((textContent) => made("p", { textContent })));
  byId("told").hidden = !lines.length;
  if (!stays) toldTimer = setTimeout(() => (byId("told").hidden = true), TOLD_MS);
}
on("click", "#told-close", () => tell([]));

// The dialog stays, with all that was typed, until save has succeeded.
function openForm(dialog, save) {
  const [form, problem] = [dialog.querySelector("form"), dialog.querySelector(".problem")];
  problem.textContent = "";
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    try {
      await save(event.submitter?.value);
      dialog.close();
    } catch (error) {
      if (dialog.open) problem.textContent = error.message;
      else tell([error.message], true);
    } finally {
      form.ariaBusy = "false";
    }
  };
  dialog.showModal();
}
on("click", "dialog .cancel", (button) => button.closest("dialog").close());

function openExport(folder) {
  const dialog = byId("export-dialog");
  openForm(dialog, async () => {
    const reply = await request(`${folder}/.export?${new URLSearchParams(new FormData(dialog.querySelector("form")))}`);
    const download = decodeURIComponent(reply.headers.get("Content-Disposition").split("UTF-8''")[1]);
    made("a", { href: URL.createObjectURL(await reply.blob()), download }).click();
  });
}
document.body.classList.add("editing");
