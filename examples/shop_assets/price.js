// The price is not in the HTML, so a page function has to wait for it.
const price = document.querySelector(".price");
const priceRequest = new XMLHttpRequest();
priceRequest.open("GET", `/api/price/${price.dataset.product}`);
priceRequest.responseType = "json";
priceRequest.onload = () => (price.textContent = `$${priceRequest.response.price.toFixed(2)}`);
priceRequest.send();
