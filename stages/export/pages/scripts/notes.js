// The user's notes, in the served index.

const saveNote = (form) => ask(".note", "POST", form, [words.saved]).then(refresh);
const noteAt = (button) => button.closest("li").querySelector(".note").textContent;

on("submit", "#new-note", async (form, event) => {
  event.preventDefault();
  if (await submitted(form, () => saveNote({ text: form.elements.text.value }))) form.reset();
});

on("click", ".change-note", (button) => {
  const field = byId("note-dialog").querySelector("textarea");
  field.value = noteAt(button);
  openForm(byId("note-dialog"), () => saveNote({ id: keyOf(button), text: field.value }));
});

on("click", ".forget-note", (button) => {
  byId("forgotten-note").textContent = noteAt(button);
  openForm(byId("forget-note-dialog"), () => saveNote({ id: keyOf(button) }).then(showFound));
});
