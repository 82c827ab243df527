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

// The editor closes at once, so that the next keys are not lost. If the line is refused, it comes back as it was typed.
function saveEditor() {
  const [own, changed] = [edit, changedFields(editor.elements, edit.values)];
  const typed = { ...own.values, ...changed };
  closeEditor();
  return own.save(changed, typed).catch((error) => {
    if (error.isFinal) return tellProblem(error);
    if (edit) return tell([error.message, typed.text], true);
    showEditor(own, typed);
    showProblem(editor, error);
  });
}

// What was typed for another line is saved, as in a document.
const hasTyped = () => edit && Object.keys(changedFields(editor.elements, edit.values)).length > 0;
const leaveEditor = () => (hasTyped() ? saveEditor() : edit && closeEditor());

function showOwner() {
  const { section, owner, due } = editor.elements;
  for (const field of [owner, due]) field.parentElement.hidden = section.value !== "actions" && !(owner.value || due.value);
}

function showEditor(own, typed = own.values) {
  const { section, text } = editor.elements;
  edit = own;
  section.replaceChildren(...Object.entries(editing.sections).map(([name, title]) => new Option(title, name)));
  fill(editor.elements, typed);
  fillPeople();
  showOwner();
  clearProblem(editor);
  clearTimeout(pendingPlay);
  Object.assign(editor.querySelector(".hear"), { value: own.cited.join(), hidden: !(own.cited.length && hasSound()) });
  editor.hidden = false;
  own.place();
  getSelection().removeAllRanges();
  text.focus();
  text.setSelectionRange(text.value.length, text.value.length);
  (editor.closest(".is-edited") ?? editor).scrollIntoView({ block: "nearest" });
}

function openEditor(own, from = document.activeElement) {
  const restoreFocus = rememberFocus(from);
  leaveEditor();
  showEditor({ ...own, restoreFocus });
}

const atEnd = () => byId("add").parentElement.before(editor);
const newItem = ({ text, section, owner, due }) => ({ kind: "edit", text, section, owner: owner || null, due: due || null });

function editLine(line) {
  const { id, ...values } = itemWith(idOf(line));
  const isUnsure = Boolean(line.querySelector(".confirm"));
  openEditor({
    values,
    cited: all("blockquote .said", line).map((each) => each.dataset.id),
    place() {
      const own = lineWith(id);
      if (!own) return atEnd();
      own.prepend(editor);
      own.classList.add("is-edited");
      own.querySelector("details").open = true;
    },
    async save(changed, typed) {
      if (isUnsure) changed.section = typed.section;
      if (!Object.keys(changed).length) return;
      const item = itemWith(id) ?? {};
      Object.assign(item, typed); // The line may be opened again before it is saved.
      // One that was struck or undone meanwhile is added again.
      await save(() => (lineWith(id) ? { kind: "edit", item: id, ...changed } : newItem(typed))).catch((error) => {
        Object.assign(item, values);
        throw error;
      });
    },
  }, line.querySelector("summary"));
}

// While a new line is being saved, this promises its id, since the next one goes below it.
let adding = null;

function addBelow(line) {
  const id = line ? idOf(line) : null;
  const [own, above] = [line ? itemWith(id).section : "actions", adding ?? id];
  openEditor({
    values: { text: "", section: own === "topics" ? "topic_notes" : own, owner: "", due: "" },
    cited: [],
    place: () => (lineWith(id) ? lineWith(id).append(editor) : atEnd()),
    async save(_, typed) {
      const from = document.activeElement.closest("[data-key]")?.dataset.key;
      const saved = save(async () => ({ ...newItem(typed), after: await above }));
      const newId = (adding = saved.then(() => Math.max(...editing.items.map((item) => item.id)), () => id));
      newId.then((added) => {
        if (adding === newId) adding = null;
        if (!edit && document.activeElement.closest("[data-key]")?.dataset.key === from) focusLine(lineWith(added));
      });
      await saved;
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
    save: (_, typed) => saveFor(parts, { ...newItem(typed), selection: selectionOf(parts) }),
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
addEventListener("beforeunload", (event) => hasTyped() && event.preventDefault());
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
on("click", "#send", async () => {
  await Promise.allSettled([leaveEditor(), lastSent]);
  if (!edit) openSending("."); // Otherwise a line was refused, and is back in the editor.
});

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
