function pageFunction() {
  return Array.from(document.querySelectorAll(".review"), (review) => ({
    product: review.querySelector("b").textContent,
    stars: Number(review.dataset.stars),
    text: review.querySelector("q").textContent,
  }));
}
