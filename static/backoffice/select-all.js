// The box at the head of a list ticks every row on the page.
document.querySelector(".action-toggle")?.addEventListener("change", ({ target }) => {
  for (const box of document.querySelectorAll(".action-select")) box.checked = target.checked;
});
