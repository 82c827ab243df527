// Talking to `nightscribe open`, and what its forms share.

const TOLD_MS = 4000;
// Without its style, which this page's policy would refuse.
const parsed = (html) => new DOMParser().parseFromString(html.replace(/<style>[^]*?<\/style>/, ""), "text/html");
let editing = JSON.parse(byId("editing").textContent);
const { words } = editing;
let toldTimer;

const refusal = (message, field) => Object.assign(new Error(message), { field });

async function request(url, method = "GET", form = undefined) {
  const headers = { "Page-Language": document.documentElement.lang, ...(form && { "Content-Type": "application/json" }) };
  const reply = await fetch(url, { method, headers, body: form && JSON.stringify(form) }).catch(() => {
    throw new Error(words.no_server);
  });
  if (reply.ok) return reply;
  const field = decodeURIComponent(reply.headers.get("Refused-Field") ?? "");
  throw Object.assign(refusal(await reply.text(), field), { status: reply.status });
}

// What needs reading stays until it is closed. A line is a text or an element.
function tell(lines, stays = false, canUndo = false) {
  byId("told-undo").hidden = !canUndo;
  clearTimeout(toldTimer);
  byId("told-lines").replaceChildren(...lines.map((line) => (line instanceof Node ? line : made("p", { textContent: line }))));
  byId("told").hidden = !lines.length;
  if (!stays) toldTimer = setTimeout(() => (byId("told").hidden = true), TOLD_MS);
}
const tellProblem = (error) => tell([error.message], true);
on("click", "#told-close", () => tell([]));
on("mousedown", "#told button", (_, event) => event.preventDefault()); // The focus stays where the user was.

// ---- Focus. Parts of the page are replaced, and a data-key says which new element stands for an old one.

const withKey = (key) => document.querySelector(`[data-key="${CSS.escape(key)}"]`);

function focusOn(element) {
  if (element?.matches(".said, li")) element.tabIndex = -1;
  element?.focus({ preventScroll: true });
}

// Returns a function that puts the focus back: on the same control, or where that is gone on its neighbour.
function rememberFocus(element = document.activeElement) {
  const [holder, holders] = [element.closest("[data-key]"), all("[data-key]")];
  const at = holders.indexOf(holder);
  const keys = holder ? [...holders.slice(at), ...holders.slice(0, at).reverse()].map((each) => each.dataset.key) : [];
  const kind = element.localName + (element.classList[0] ? `.${element.classList[0]}` : "");
  return () => {
    if (element.isConnected) return focusOn(element);
    if (element.matches(".said")) {
      const sentences = all("#blocks p > .said");
      return focusOn(sentences.find((each) => Number(each.dataset.id) >= element.dataset.id) ?? sentences.at(-1));
    }
    const found = keys.map(withKey).find((each) => each?.checkVisibility());
    const same = found && found.dataset.key === keys[0] && found.querySelector(kind);
    focusOn(found?.querySelector("summary, a, input, button") ?? found); // A line shows its buttons only then.
    focusOn(same || (element.id && byId(element.id)) || null);
  };
}

// ---- Forms

function clearProblem(form) {
  for (const old of all(".problem.by-field", form)) old.remove();
  for (const field of all("[aria-invalid]", form)) field.removeAttribute("aria-invalid");
  form.querySelector(".problem").textContent = "";
}

function showProblem(form, { message, field }) {
  const refused = field && all("input, textarea, select", form).find((each) => each.name === field && !each.disabled);
  if (!refused) return (form.querySelector(".problem").textContent = message);
  const problem = made("p", { className: "problem by-field", role: "alert", textContent: message });
  (refused.closest("label") ?? refused.parentElement).after(problem);
  refused.ariaInvalid = "true";
  refused.focus();
  problem.scrollIntoView({ block: "nearest" });
}

function openDialog(dialog) {
  dialog.onclose = rememberFocus();
  dialog.showModal();
}

// The dialog stays, with all that was typed, until save has succeeded.
function openForm(dialog, save) {
  const form = dialog.querySelector("form");
  clearProblem(form);
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    clearProblem(form);
    try {
      await save(event.submitter?.value);
      dialog.close();
    } catch (error) {
      if (error.isFinal) dialog.close();
      if (dialog.open) showProblem(form, error);
      else tellProblem(error);
    } finally {
      form.ariaBusy = "false";
    }
  };
  openDialog(dialog);
}
on("click", "dialog .cancel", (button) => button.closest("dialog").close());

// All that is typed here is one line. While a Chinese character is being composed, Enter is the input method's.
on("keydown", "textarea", (field, event) => {
  if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
  event.preventDefault();
  field.form.requestSubmit();
});

// The page changes under the pointer, so the second click of a double click would hit whatever has moved there.
let wasButton = false;
addEventListener("click", (event) => {
  const isRepeat = event.detail > 1 && wasButton;
  if (event.detail === 1) wasButton = Boolean(event.target.closest("main .controls button:not(#undo), #check-doubt, #told-undo, dialog button"));
  if (!isRepeat) return;
  event.preventDefault();
  event.stopPropagation();
}, true);
document.body.classList.add("editing");
