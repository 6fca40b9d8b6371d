// A double click sends a form once. The server answers an action's repeat by itself, but signing
// in and changing a password replace the session that the second click would still carry.
addEventListener("submit", (event) => {
  const form = event.target;
  if (form.method !== "post") return;
  if (event.timeStamp - form.sentAt < 2000) event.preventDefault();
  else form.sentAt = event.timeStamp;
});

// A day that raised an alarm is ticked by hand.
addEventListener("click", ({ target }) => {
  if (target.id !== "tick-all") return;
  for (const box of target.form.querySelectorAll("[name=report]:not([data-alarming])")) box.checked = true;
});
