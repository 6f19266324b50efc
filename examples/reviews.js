function pageFunction(context) {
  var $ = context.jQuery;
  var reviews = [];

  function readPage() {
    $(".review").each(function () {
      reviews.push({
        product: $("b", this).text(),
        stars: $(this).data("stars"),
        text: $("q", this).text(),
      });
    });

    var next = $("#reviews .next")[0];
    if (!next) return context.finish(reviews);
    next.click();

    // The next page has loaded once the old button is detached.
    (function waitForPage() {
      if (document.contains(next)) setTimeout(waitForPage, 50);
      else readPage();
    })();
  }

  context.willFinishLater();
  readPage();
}
