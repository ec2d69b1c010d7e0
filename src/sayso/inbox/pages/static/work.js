// Saving a review. The form works without this script, which keeps the page when saving fails.
const form = document.querySelector("#work");
const problem = form.querySelector("[role=alert]");
const FAILURES = {
  401: "Your login has ended, so nothing was saved. Log in in another tab, then save again.",
  404: "This feedback was withdrawn or erased, so nothing was saved.",
  413: "That is too long, so nothing was saved.",
};
const UNANSWERED = "The inbox did not confirm this. Save again: nothing will be added twice.";
let isLeaving = false;

// What was typed during a save would be lost.
function freeze(isFrozen) {
  for (const part of document.querySelectorAll(".work")) part.inert = isFrozen;
}

function say(words) {
  problem.textContent = words;
  problem.hidden = false;
  problem.scrollIntoView({ block: "nearest" });
}

// A new login has a new CSRF token, and may be another person's.
async function renewToken() {
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  form.elements.csrf.value = page.querySelector("#work [name=csrf]").value;
  return `You are now logged in as ${page.querySelector(".account bdi").textContent}. Nothing was saved, so save again.`;
}

async function save(button) {
  const body = new URLSearchParams(new FormData(form, button));
  const answer = await fetch(form.action, { method: "POST", body, redirect: "manual", signal: AbortSignal.timeout(30_000) });
  if (answer.type === "opaqueredirect") {
    isLeaving = true;
    location.replace(form.dataset.saved);
  } else if (answer.status === 409 || answer.status === 422) {
    // Nothing was saved. The same post again shows what is there now, around the draft.
    isLeaving = true;
    freeze(false);
    form.requestSubmit(button);
  } else {
    say(answer.status === 403 ? await renewToken() : (FAILURES[answer.status] ?? UNANSWERED));
  }
}

form.addEventListener("submit", async (event) => {
  if (isLeaving && !form.inert) return;
  event.preventDefault();
  if (form.inert) return;
  const focused = document.activeElement;
  freeze(true);
  await save(event.submitter).catch(() => say(UNANSWERED));
  if (isLeaving) return;
  freeze(false);
  focused.focus();
});

// A page that comes back from the browser's memory must not stay frozen.
addEventListener("pageshow", ({ persisted }) => persisted && isLeaving && location.reload());

document.addEventListener("keydown", (event) => {
  if (event.target.form !== form) return;
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey || event.target.matches("select"))) return;
  event.preventDefault();
  form.requestSubmit();
});

for (const button of document.querySelectorAll("[data-text]")) {
  button.addEventListener("click", () => {
    const answer = form.elements.better_answer;
    answer.setRangeText(button.dataset.text, answer.selectionStart, answer.selectionEnd, "end");
    answer.focus();
  });
}

const shownAssignee = form.elements.assignee.value;
addEventListener("beforeunload", (event) => {
  const isTypedIn = [...document.querySelectorAll(".work textarea, #labels")].some(
    (field) => field.value !== field.defaultValue.replace(/\r\n?/g, "\n"),
  );
  const isChanged = isTypedIn || form.elements.assignee.value !== shownAssignee;
  if (!isLeaving && (isChanged || form.hasAttribute("data-unsaved"))) event.preventDefault();
});

form.querySelector("[role=status], [role=alert]:not([hidden])")?.scrollIntoView({ block: "nearest" });

// Back leads to the page of the queue that the reviewer came from. See `queue.js`.
const back = document.querySelector("[data-key=u]");
const from = JSON.parse(sessionStorage.getItem("sayso-queue-place"));
if (from?.filters === back.search && from.page.split("?")[0] === back.pathname) back.href = from.page + back.hash;
