// Editing the minutes, each line where it stands.

const editor = byId("editor");
const idOf = (line) => Number(line.dataset.item);
const lineOf = (element) => element.closest("[data-item]");
const lineWith = (id) => document.querySelector(`[data-item="${id}"]`);
const itemWith = (id) => editing.items.find((item) => item.id === id);
const focusLine = (line) => line?.querySelector("summary").focus();
// While the editor is open: its first values, how to put it in the page, how to save it, and where the focus was.
let edit = null;

// Only the fields that were changed are sent, so that a quotation stays one.
function changedFields(fields, values) {
  const names = Object.keys(values).filter((name) => fields[name].value.trim() !== (values[name] ?? ""));
  return Object.fromEntries(names.map((name) => [name, fields[name].value]));
}

function fill(fields, values) {
  for (const [name, value] of Object.entries(values)) fields[name].value = value ?? "";
}

function closeEditor() {
  const { restoreFocus } = edit;
  edit = null;
  editor.hidden = true;
  document.body.append(editor);
  for (const line of all(".is-edited")) line.classList.remove("is-edited");
  restoreFocus();
}

async function saveEditor() {
  const isSaved = await submitted(editor, () => edit.save(changedFields(editor.elements, edit.values)));
  if (isSaved && edit) closeEditor();
  return isSaved;
}

// What was typed for another line is saved first, as in a document.
async function leaveEditor() {
  if (edit && Object.keys(changedFields(editor.elements, edit.values)).length) return saveEditor();
  if (edit) closeEditor();
  return true;
}

function showOwner() {
  const { section, owner, due } = editor.elements;
  for (const field of [owner, due]) field.parentElement.hidden = section.value !== "actions" && !(owner.value || due.value);
}

async function openEditor({ values, cited, ...ways }, from = document.activeElement) {
  const restoreFocus = rememberFocus(from);
  if (!(await leaveEditor())) return;
  const { section, text } = editor.elements;
  edit = { values, restoreFocus, ...ways };
  section.replaceChildren(...Object.entries(editing.sections).map(([name, title]) => new Option(title, name)));
  fill(editor.elements, values);
  fillPeople();
  showOwner();
  clearProblem(editor);
  clearTimeout(pendingPlay);
  Object.assign(editor.querySelector(".hear"), { value: cited.join(), hidden: !(cited.length && hasSound()) });
  editor.hidden = false;
  edit.place();
  getSelection().removeAllRanges();
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
  (editor.closest(".is-edited") ?? editor).scrollIntoView({ block: "nearest" });
}

function editLine(line) {
  const { id, ...values } = itemWith(idOf(line));
  const isUnsure = Boolean(line.querySelector(".confirm"));
  openEditor({
    values,
    cited: all("blockquote .said", line).map((each) => each.dataset.id),
    place() {
      const own = lineWith(id);
      if (!own) return byId("add").parentElement.before(editor); // It was struck elsewhere.
      own.prepend(editor);
      own.classList.add("is-edited");
      own.querySelector("details").open = true;
    },
    save(changed) {
      if (isUnsure) changed.section = editor.elements.section.value;
      return Object.keys(changed).length && save({ kind: "edit", item: id, ...changed });
    },
  }, line.querySelector("summary"));
}

function newItem() {
  const { text, section, owner, due } = editor.elements;
  const typed = [owner, due].filter((field) => field.value.trim()).map((field) => [field.name, field.value]);
  return { kind: "edit", text: text.value, section: section.value, ...Object.fromEntries(typed) };
}

function addBelow(line) {
  const after = line ? idOf(line) : null;
  const own = line ? itemWith(after).section : "actions";
  openEditor({
    values: { text: "", section: own === "topics" ? "topic_notes" : own, owner: "", due: "" },
    cited: [],
    place: () => (lineWith(after) ? lineWith(after).append(editor) : byId("add").parentElement.before(editor)),
    async save() {
      await save({ ...newItem(), after });
      edit.restoreFocus = () => focusLine(lineWith(Math.max(...editing.items.map(({ id }) => id))));
    },
  }, line?.querySelector("summary"));
}

function addSelected(wanted) {
  const parts = passage();
  if (!parts.length || !byId("add")) return;
  const section = wanted in editing.sections ? wanted : "overview";
  const speaker = spokenWith(parts[0].id).closest("p").querySelector(".speaker bdi")?.textContent;
  const start = getSelection().anchorNode;
  const lineId = start && lineOf(start.parentElement)?.dataset.item;
  openEditor({
    values: { text: textOf(parts), section, owner: (section === "actions" && speaker) || "", due: "" },
    cited: parts.map(({ id }) => id),
    place: () => (lineWith(lineId) ?? spokenWith(parts.at(-1).id)?.closest(".block") ?? byId("minutes")).append(editor),
    save: () => saveFor(parts, closeEditor, { ...newItem(), selection: selectionOf(parts) }),
  }, lineWith(lineId)?.querySelector("summary") ?? spokenWith(parts.at(-1).id));
}

// The change is made from the page as it is when its turn comes, since a key can be pressed faster than it is saved.
function changeLine(line, fieldsFor) {
  const id = idOf(line);
  return saveAtOnce(() => {
    const fields = lineWith(id) && fieldsFor(lineWith(id));
    return fields && { kind: "edit", item: id, ...fields };
  });
}

// A note may pass a topic's heading, and is then that topic's. Nothing stands above the first heading.
function placeAbove(line) {
  const above = line.previousElementSibling;
  if (above?.previousElementSibling) return { after: idOf(above.previousElementSibling) };
  return above && itemWith(idOf(above)).section !== "topics" && { after: 0 };
}
const placeBelow = (line) => line.nextElementSibling && { after: idOf(line.nextElementSibling) };

editor.addEventListener("submit", (event) => {
  event.preventDefault();
  saveEditor();
});
editor.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && closeEditor());
document.addEventListener("replaced", () => edit?.place());
addEventListener("beforeunload", (event) => edit && Object.keys(changedFields(editor.elements, edit.values)).length && event.preventDefault());
on("change", "#editor select", showOwner);
on("click", "#editor .cancel", closeEditor);
on("click", ".reword", (button) => editLine(lineOf(button)));
on("dblclick", "[data-item] summary", (summary) => wasButton || editLine(lineOf(summary)));
on("click", ".add-below", (button) => addBelow(lineOf(button)));
on("click", "#add", () => addBelow(null));
on("click", ".make", (button) => addSelected(button.value));
on("click", ".strike", (button) => changeLine(lineOf(button), () => ({ strikes: true })));
on("click", ".confirm", (button) => changeLine(lineOf(button), (line) => ({ section: itemWith(idOf(line)).section })));
on("click", ".up", (button) => changeLine(lineOf(button), placeAbove));
on("click", ".down", (button) => changeLine(lineOf(button), placeBelow));
on("click", "[data-item] .check", (button) => checkAtOnce(all("blockquote .said.doubtful", lineOf(button))));
on("click", "#send", async () => (await leaveEditor()) && lastSent.catch(() => {}).then(() => openSending(".")));

on("click", "#set-title", () => {
  const dialog = byId("title-dialog");
  const [fields, values] = [fieldsOf(dialog), { title: editing.title, date: editing.date, series: editing.series }];
  fill(fields, values);
  openForm(dialog, () => {
    const changed = changedFields(fields, values);
    if (!editing.is_dated) changed.date = fields.date.value; // Saving confirms a guessed date.
    return Object.keys(changed).length && save({ kind: "edit", ...changed });
  });
});
