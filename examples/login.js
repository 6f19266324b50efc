function pageFunction(context) {
  var $ = context.jQuery;

  if (context.request.label === "LOGIN") {
    $("#login [name=username]").val(context.customData.username);
    $("#login [name=password]").val(context.customData.password);
    context.skipOutput();
    return;
  }

  if (context.request.label === "ORDERS") {
    if (!$(".orders").length) throw new Error("Not logged in: " + $("h1").text());
    context.skipOutput();
    return;
  }

  return {
    order: $("h1").text(),
    products: $(".products a")
      .map(function () {
        return $(this).text();
      })
      .get(),
  };
}
