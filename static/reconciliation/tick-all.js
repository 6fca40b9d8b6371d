const button = document.getElementById("tick-all");

button.addEventListener("click", () => {
  for (const box of button.form.querySelectorAll("[name=report]")) box.checked = true;
});
