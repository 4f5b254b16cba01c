import { render } from "lit-html";
import { inspect } from "../../pkg/explain/inspect.ts";
import { joinedFiles, MAX_INPUT_SIZE, TOO_LARGE } from "../../pkg/explain/recognise.ts";
import { InputError } from "../../pkg/explain/report.ts";
import { fileText } from "../../pkg/explain/values.ts";
import { brokenView, reportsView, waitingView, welcomeView } from "./views.ts";

const form = document.querySelector("form")!;
const reports = document.getElementById("reports")!;
const field = (id: string) => document.getElementById(id) as HTMLInputElement;

/** Counts changes to the form, so that a slow answer is never shown beside newer input. */
let edition = 0;

function reset(): number {
  for (const problem of form.querySelectorAll(".problem")) problem.textContent = "";
  for (const input of form.querySelectorAll("[aria-invalid]")) input.ariaInvalid = null;
  render(welcomeView, reports);
  return ++edition;
}

function showError(error: unknown): void {
  if (!(error instanceof InputError)) return void render(brokenView(error as Error), reports);
  render(welcomeView, reports);
  const input = field(error.field);
  input.closest("details")?.setAttribute("open", "");
  input.ariaInvalid = "true";
  input.focus();
  document.getElementById(`${error.field}-problem`)!.textContent = error.message;
}

async function check(): Promise<void> {
  const started = reset();
  render(waitingView, reports);
  try {
    const found = await inspect({
      text: field("document").value,
      company: field("company").value,
      clientId: field("agent").value.trim(),
      keys: field("keys").value.trim() || undefined,
    });
    if (started !== edition) return;
    render(reportsView(found), reports);
    reports.querySelector<HTMLElement>(".tally, h2")?.focus({ preventScroll: true });
    reports.scrollIntoView({ block: "nearest" });
  } catch (error) {
    if (started === edition) showError(error);
  }
}

async function load(files: File[], into: "document" | "keys"): Promise<void> {
  reset();
  if (files.reduce((bytes, file) => bytes + file.size, 0) > MAX_INPUT_SIZE) {
    return showError(new InputError(into, TOO_LARGE));
  }
  try {
    const texts = files.map(async (file) => ({
      name: file.name,
      text: fileText(new Uint8Array(await file.arrayBuffer())),
    }));
    const read = await Promise.all(texts);
    // A document joins those that are there, to be checked against them. Saved keys replace others.
    field(into).value = joinedFiles(read, into === "document" ? field(into).value.trim() : "");
  } catch (error) {
    const unreadable = new InputError(into, "That could not be read. Give files, not a folder.");
    return showError(error instanceof InputError ? error : unreadable);
  }
  if (field("company").value.trim()) await check();
  else field("company").focus();
}

form.addEventListener("input", reset);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  void check();
});

field("choose").addEventListener("click", () => field("files").click());
field("files").addEventListener("change", () => {
  const files = [...(field("files").files ?? [])];
  // Clear the field, or choosing the same file again would fire no event.
  field("files").value = "";
  if (files.length > 0) void load(files, "document");
});

for (const type of ["dragover", "dragleave", "drop"] as const) {
  addEventListener(type, (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    const into = event.target === field("keys") ? "keys" : "document";
    form.dataset.dropping = type === "dragover" ? into : "";
    if (type === "drop") void load([...event.dataTransfer.files], into);
  });
}

/** A link may fill the form. Its fragment reaches no server, and nothing is fetched until "Check". */
function followLink(): void {
  const linked = new URLSearchParams(location.hash.slice(1));
  for (const id of ["document", "company"]) field(id).value = linked.get(id) ?? field(id).value;
  reset();
}

addEventListener("hashchange", followLink);
followLink();
