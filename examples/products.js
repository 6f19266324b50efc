function pageFunction(context) {
  var $ = context.jQuery;

  // The other pages only lead to products.
  if (context.request.label !== "PRODUCT") {
    context.skipOutput();
    return;
  }
  context.skipLinks();

  // The price arrives by XHR, perhaps after the page has loaded.
  context.willFinishLater();
  (function pollForPrice() {
    var price = $(".price").text();
    if (!price) return setTimeout(pollForPrice, 50);
    context.finish({
      name: $("h1").text(),
      category: $(".category").text(),
      price: Number(price.replace("$", "")),
      inStock: $(".stock").text() === "In stock",
    });
  })();
}
