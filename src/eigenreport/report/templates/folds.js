// A link opens the part that it leads to, and any around it. Browsers open a part for find-in-page themselves.
function reveal(hash) {
  const target = document.getElementById(decodeURIComponent(hash.slice(1)));
  for (let fold = target?.closest("details"); fold; fold = fold.parentElement.closest("details")) fold.open = true;
  target?.scrollIntoView();
}

addEventListener("hashchange", () => reveal(location.hash));
// A second click on the same link changes no address.
addEventListener("click", ({ target }) => target.closest("a[href^='#']")?.hash === location.hash && reveal(location.hash));
addEventListener("load", () => reveal(location.hash));

const openAll = make("button", { textContent: "Open all" });
openAll.onclick = () => document.querySelectorAll("details").forEach((fold) => (fold.open = true));
document.querySelector("nav").append(openAll);
