// "Next" replaces the reviews in place: the URL never changes.
const reviews = document.querySelector("#reviews");
reviews.addEventListener("click", ({ target }) => {
  if (!target.matches(".next")) return;
  const request = new XMLHttpRequest();
  request.open("GET", `/api/reviews?page=${target.dataset.page}`);
  request.responseType = "json";
  request.onload = () => (reviews.innerHTML = request.response.html);
  request.send();
});
